// error: `follow` writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn follow(#[edge] _edge: &ChildOf, #[write] _own: &mut Position, #[target] _parent: &Position) {}

schedule! { Tick { stage update { follow } } }
world! { struct Game { components: [Position], relations: [ChildOf], schedules: [Tick] } }

fn main() {}
