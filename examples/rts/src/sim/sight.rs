//! Line of sight: which tiles around a unit no rock hides.

use super::Terrain;
use ecs::prelude::*;
use serde::Serialize;
use std::sync::LazyLock;

const SIDE: usize = 2 * Sight::RADIUS as usize + 1;

/// One bit for each tile of the square around a unit.
type Window = [u16; SIDE];

/// The tiles that a unit sees. It looks all round, so only its position matters.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Sight {
    centre: (i32, i32),
    visible: Window,
}

/// What does not depend on the terrain.
struct Masks {
    in_range: Window,
    /// For a rock on each tile of the window, the tiles behind it.
    shadows: [[Window; SIDE]; SIDE],
}

static MASKS: LazyLock<Masks> = LazyLock::new(|| Masks {
    in_range: window(|x, y| x * x + y * y <= Sight::RADIUS * (Sight::RADIUS + 1)),
    shadows: std::array::from_fn(|row| std::array::from_fn(|column| shadow(offset(column), offset(row)))),
});

fn offset(index: usize) -> i32 {
    index as i32 - Sight::RADIUS
}

fn window(has: impl Fn(i32, i32) -> bool) -> Window {
    std::array::from_fn(|row| (0..SIDE).map(|column| u16::from(has(offset(column), offset(row))) << column).sum())
}

/// The tiles to whose middle the line from the unit's passes through a rock.
fn shadow(rock_x: i32, rock_y: i32) -> Window {
    window(|x, y| {
        let (along, across) = (rock_x * x + rock_y * y, rock_x * y - rock_y * x);
        0 < along && along < x * x + y * y && 2 * across.abs() < x.abs() + y.abs()
    })
}

impl Sight {
    /// How many tiles far a unit sees.
    pub const RADIUS: i32 = 7;

    /// What is seen from a tile, which must be on the field.
    pub fn trace(terrain: &Terrain, centre: (i32, i32)) -> Self {
        let masks = &*MASKS;
        let mut visible = masks.in_range;
        for (row, shadows) in masks.shadows.iter().enumerate() {
            let mut rocks = terrain.row((centre.0 - Self::RADIUS, centre.1 + offset(row))) & masks.in_range[row];
            while rocks != 0 {
                let hidden = &shadows[rocks.trailing_zeros() as usize];
                visible.iter_mut().zip(hidden).for_each(|(visible, hidden)| *visible &= !hidden);
                rocks &= rocks - 1;
            }
        }
        Self { centre, visible }
    }

    /// Whether a tile is in range, with no rock before it.
    pub fn sees(&self, (x, y): (i32, i32)) -> bool {
        let (column, row) = ((x - self.centre.0 + Self::RADIUS) as usize, (y - self.centre.1 + Self::RADIUS) as usize);
        column < SIDE && row < SIDE && self.visible[row] >> column & 1 == 1
    }

    /// The tiles that are seen.
    pub fn tiles(&self) -> impl Iterator<Item = (i32, i32)> {
        let square = (0..SIDE * SIDE).map(|at| (self.centre.0 + offset(at % SIDE), self.centre.1 + offset(at / SIDE)));
        square.filter(|&tile| self.sees(tile))
    }
}
