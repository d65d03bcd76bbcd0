// error: mismatched types
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Component)]
#[component(requires(Health = 10))]
struct Boss;

fn main() {}
