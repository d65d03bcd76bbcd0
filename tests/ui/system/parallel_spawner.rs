// error: cannot be shared between the threads
use ecs::prelude::*;

#[system(parallel)]
fn breed(_entity: Entity, _spawner: Spawner<Game>) {}

schedule! { Tick { stage update { breed } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
