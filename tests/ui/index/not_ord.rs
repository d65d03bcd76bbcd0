// error: index cannot sort `Cell`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell], indexes: [#[ordered] Cell] } }

fn main() {}
