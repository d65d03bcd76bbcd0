// error: `Position` is not a component
use ecs::prelude::*;

struct Position;

world! { struct Game { components: [Position] } }

fn main() {}
