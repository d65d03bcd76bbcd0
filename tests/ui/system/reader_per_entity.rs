// error: cannot be used in a system that runs once per entity
use ecs::prelude::*;

#[system]
fn hit(_entity: Entity, _hits: EventReader<u32>) {}

schedule! { Tick { stage update { hit } } }
world! { struct Game { events: [u32], schedules: [Tick] } }

fn main() {}
