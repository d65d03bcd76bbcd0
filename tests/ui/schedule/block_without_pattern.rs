// error: expected a pattern, as in `enter Phase::Menu`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

schedule! { Tick { transition Phase { enter { advance } } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
