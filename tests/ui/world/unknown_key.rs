// error: unknown key `component`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { component: [Position] } }

fn main() {}
