// error: `start` writes the state `Phase`, which only a transition changes
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn start(_phase: ResMut<Phase>) {}

schedule! { Tick { stage update { start } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
