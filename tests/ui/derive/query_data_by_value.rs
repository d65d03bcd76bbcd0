// error: `Health` cannot be fetched for an entity
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(ecs::QueryData)]
struct Unit<'a> {
    own: &'a Health,
    other: Health,
}

fn main() {}
