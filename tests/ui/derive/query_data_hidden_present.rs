// error: cannot hold its item, which is `bool`
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

type IsAlive = ecs::Present<Health>;

#[derive(ecs::QueryData)]
struct Unit {
    is_alive: IsAlive,
}

fn main() {}
