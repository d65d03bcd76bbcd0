// error: does not list the component `Cell`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { indexes: [Cell] } }

fn main() {}
