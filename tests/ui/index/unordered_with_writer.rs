// error: in no stated order
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

#[system]
fn walk(#[write] _cell: &mut Cell) {}

#[system]
fn crowd(_cells: ecs::Index<Cell>) {}

schedule! { Tick { stage update { walk, crowd } } }
world! { struct Game { components: [Cell], indexes: [Cell], schedules: [Tick] } }

fn main() {}
