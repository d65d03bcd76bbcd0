// error: `Position: Default`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[derive(Component)]
#[component(requires(Position))]
struct Velocity;

fn main() {}
