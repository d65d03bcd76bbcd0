// error: `Position` is not a component
use ecs::prelude::*;

struct Position;

#[system]
fn drift(#[write] _p: &mut Position) {}

fn main() {}
