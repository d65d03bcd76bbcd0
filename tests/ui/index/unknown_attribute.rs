// error: this list takes `cfg`, `ordered`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell], indexes: [#[sorted] Cell] } }

fn main() {}
