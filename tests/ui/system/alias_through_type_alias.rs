// error: `drift` writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

type Place = Position;

#[system]
fn drift(#[write] _to: &mut Position, #[read] _from: &Place) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
