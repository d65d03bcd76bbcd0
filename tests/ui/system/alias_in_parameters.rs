// error: `drift` takes `Position` twice, and writes it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(#[write] _to: &mut Position, #[read] _from: &Position) {}

fn main() {}
