// error: `Unit` must be a struct
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(ecs::QueryData)]
enum Unit<'a> {
    Alive(&'a Health),
}

fn main() {}
