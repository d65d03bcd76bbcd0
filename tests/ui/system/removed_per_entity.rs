// error: cannot be used in a system that runs once per entity
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn mourn(_entity: Entity, _dead: Removed<Health>) {}

fn main() {}
