// error: neither a component nor a tracked field
use ecs::prelude::*;

#[system]
#[filter(Changed<u32>)]
fn observe(_entity: Entity) {}

schedule! { Tick { stage update { observe } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
