// error: cannot find type `Positon`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { components: [Positon] } }

fn main() {}
