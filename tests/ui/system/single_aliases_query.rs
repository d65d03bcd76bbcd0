// error: `heal` writes `Health` and also reads it in another parameter
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn heal(_one: ecs::Single<&mut Health>, _all: Query<&Health>) {}

schedule! { Tick { stage update { heal } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
