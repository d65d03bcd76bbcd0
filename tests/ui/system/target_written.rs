// error: `pull` can only read the target
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn pull(#[edge] _edge: &ChildOf, #[target] _parent: &mut Position) {}

fn main() {}
