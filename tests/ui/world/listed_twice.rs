// error: `Game` lists `Position` twice
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { components: [Position, Position] } }

fn main() {}
