// error: `enter` and `exit` go inside a transition
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

schedule! { Tick { enter Phase::Menu { advance } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
