// error: `drift` writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(_all: Query<(&mut Position, &Position)>) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
