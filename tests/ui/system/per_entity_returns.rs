// error: `is_far` cannot return a value
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn is_far(#[read] _p: &Position) -> bool {
    true
}

fn main() {}
