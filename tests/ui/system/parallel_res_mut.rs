// error: cannot be shared between the threads
use ecs::prelude::*;

#[system(parallel)]
fn count(_entity: Entity, _total: ResMut<u32>) {}

schedule! { Tick { stage update { count } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
