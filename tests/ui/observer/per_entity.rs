// error: cannot be used in a system that runs once per entity
use ecs::prelude::*;

#[derive(Component)]
struct Health;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>, #[write] _health: &mut Health) {}

fn main() {}
