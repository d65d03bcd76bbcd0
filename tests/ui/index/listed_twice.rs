// error: lists `Cell` twice
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell], indexes: [Cell, #[ordered] Cell] } }

fn main() {}
