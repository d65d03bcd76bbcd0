// error: cannot find value `Playing` in this scope
use ecs::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

schedule! { Tick { transition Phase { enter Playing { advance } } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
