// error: `heal` writes `Health` and also reads it in another parameter
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn heal(_all: Query<&mut Health, ecs::IncludeDisabled>, _off: Query<&Health, ecs::Disabled>) {}

schedule! { Tick { stage update { heal } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
