// error: `copy::<Position, Position>` writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn copy<A: Component, B: Component>(#[read] _from: &A, #[write] _to: &mut B) {}

schedule! { Tick { stage update { copy::<Position, Position> } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
