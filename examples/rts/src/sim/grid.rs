//! A spatial grid: who is near a point.

use super::{Army, Vec2};
use ecs::Index;
use ecs::prelude::*;
use serde::Serialize;

/// The side of a cell, in tiles.
const CELL: i32 = 4;

/// The number of a unit's army and cell, once it has been filed. The world keeps an index of these.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Filed(Option<u32>);

/// Numbers the cells row by row, for one army after the other.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Grid {
    columns: i32,
    rows: i32,
}

impl Grid {
    pub(crate) fn new((width, height): (i32, i32)) -> Self {
        Self { columns: width / CELL + 1, rows: height / CELL + 1 }
    }

    /// The units of an army in the cells within `reach` of a point. Some are further away.
    pub fn near(self, units: Index<'_, Filed>, army: Army, point: Vec2, reach: f32) -> impl Iterator<Item = Entity> {
        let corner = Vec2::new(reach, reach);
        let ((left, top), (right, bottom)) = (self.cell(point - corner), self.cell(point + corner));
        (top..=bottom).flat_map(move |y| units.range(self.number(army, (left, y))..=self.number(army, (right, y))))
    }

    /// Where a unit at a position belongs.
    pub(crate) fn file(self, army: Army, position: Vec2) -> Filed {
        self.number(army, self.cell(position))
    }

    fn cell(self, point: Vec2) -> (i32, i32) {
        ((point.x as i32 / CELL).clamp(0, self.columns - 1), (point.y as i32 / CELL).clamp(0, self.rows - 1))
    }

    fn number(self, army: Army, (x, y): (i32, i32)) -> Filed {
        Filed(Some(((army as i32 * self.rows + y) * self.columns + x) as u32))
    }
}
