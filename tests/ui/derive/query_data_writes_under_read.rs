// error: is not read-only
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(ecs::QueryData)]
struct Unit<'a> {
    health: &'a mut Health,
}

#[system]
fn look(#[read] _unit: Unit) {}

schedule! { Tick { stage update { look } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
