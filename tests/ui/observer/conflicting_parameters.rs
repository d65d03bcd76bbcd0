// error: `wound` writes `Health` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Health;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>, _all: Query<&mut Health>, _same: Query<&Health>) {}

world! { struct Game { components: [Health], observers: [wound] } }

fn main() {}
