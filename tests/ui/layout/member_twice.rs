// error: names `Position` twice
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { components: [Position], groups: [(Position, Position)] } }

fn main() {}
