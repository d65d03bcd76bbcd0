// error: cannot be shared between the threads
use ecs::prelude::*;

#[derive(ecs::SystemParam)]
struct Tally<'a> {
    runs: Local<'a, u32>,
}

#[system(parallel)]
fn count(_entity: Entity, _tally: Tally) {}

schedule! { Tick { stage update { count } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
