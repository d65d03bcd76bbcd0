// error: `#[fused]` goes on a `stage`, an `enter` or an `exit`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { #[fused] transition Phase {} } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
