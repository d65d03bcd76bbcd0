// error: has no index of `Cell`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

#[system]
fn crowd(_cells: ecs::Index<Cell>) {}

schedule! { Tick { stage update { crowd } } }
world! { struct Game { components: [Cell], schedules: [Tick] } }

fn main() {}
