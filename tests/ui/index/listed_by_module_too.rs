// error: conflicting implementations
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

module! { trait Grid { components: [Cell], indexes: [Cell] } }
world! { struct Game { include: [Grid], indexes: [Cell] } }

fn main() {}
