// error: `heal` writes `Health` and also reads it in the same query
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(ecs::QueryData)]
struct Unit<'a> {
    new: &'a mut Health,
    old: &'a Health,
}

#[system]
fn heal(_all: Query<Unit>) {}

schedule! { Tick { stage update { heal } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
