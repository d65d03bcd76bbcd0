// error: `drift` has `#[write]` on `&Position`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(#[write] _p: &Position) {}

fn main() {}
