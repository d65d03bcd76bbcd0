// error: mismatched types
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

schedule! { Tick { transition Phase { enter Some(_) { advance } } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
