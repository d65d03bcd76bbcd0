// error: the world `Game` does not list the state `Phase`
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
world! { struct Game { schedules: [Tick] } }

fn main() {}
