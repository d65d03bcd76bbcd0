// error: conflicting implementations of trait `Has<Position>`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

type Place = Position;

world! { struct Game { components: [Position, Place] } }

fn main() {}
