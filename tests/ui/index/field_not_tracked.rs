// error: has no tracked fields
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell], indexes: [field!(Cell.0)] } }

fn main() {}
