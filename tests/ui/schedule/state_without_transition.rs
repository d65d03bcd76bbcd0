// error: `start` asks for the next `Phase`, but no schedule of this world changes that state
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn start(_next: ecs::NextState<Phase>) {}

schedule! { Tick { stage update { start } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
