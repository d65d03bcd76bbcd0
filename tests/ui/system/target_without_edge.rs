// error: `follow` has a `#[target]` but no edge
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn follow(#[target] _parent: &Position) {}

fn main() {}
