// error: cannot be shared between the threads
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system(parallel)]
fn heal(_entity: Entity, _one: ecs::Single<&mut Health>) {}

schedule! { Tick { stage update { heal } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
