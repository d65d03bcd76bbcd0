// error: `in_state` is a condition
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { stage update { in_state(Phase::Menu) } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
