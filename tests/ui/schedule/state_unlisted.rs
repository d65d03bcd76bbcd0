// error: the world `Game` does not list the state `Phase`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

schedule! { Tick { stage update { advance if in_state(Phase::Menu) } } }
world! { struct Game { resources: [Phase], schedules: [Tick] } }

fn main() {}
