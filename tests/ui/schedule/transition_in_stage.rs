// error: `transition` stands beside the stages
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { stage update { transition Phase {} } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
