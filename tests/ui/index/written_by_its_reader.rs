// error: split it into two systems
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

#[system]
fn flee(#[write] cell: &mut Cell, cells: ecs::Index<Cell>) {
    cell.0 += cells.get(cell).count() as u32;
}

schedule! { Tick { stage update { flee } } }
world! { struct Game { components: [Cell], indexes: [Cell], schedules: [Tick] } }

fn main() {}
