// error: cannot be shared between the threads
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system(parallel)]
fn attack(_entity: Entity, _victims: Query<&mut Health>) {}

fn main() {}
