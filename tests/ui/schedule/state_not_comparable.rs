// error: can't compare `Phase` with `Phase`
use ecs::prelude::*;

#[derive(Default)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { transition Phase {} } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
