// error: `report` runs once, so `#[filter]` has no entities
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
#[filter(With<Health>)]
fn report(_all: Query<Entity>) {}

fn main() {}
