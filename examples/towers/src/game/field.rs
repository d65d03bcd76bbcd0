//! The grid, and the road across it.

use ecs::prelude::*;
use ecs_collisions::Position;
use serde::{Deserialize, Serialize};

pub const WIDTH: u8 = 30;
pub const HEIGHT: u8 = 13;

/// The corners of the road, from the gate to the keep.
pub const ROAD: [Cell; 8] =
    [Cell(0, 2), Cell(8, 2), Cell(8, 10), Cell(14, 10), Cell(14, 3), Cell(20, 3), Cell(20, 9), Cell(29, 9)];

/// A column and a row of the field.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell(pub u8, pub u8);

impl Cell {
    pub fn centre(self) -> Position {
        Position(self.0.into(), self.1.into())
    }

    /// The cell that a position is in, if it is on the field.
    pub fn at(position: Position) -> Option<Self> {
        let along = |it: f32, size: u8| (0.0..size.into()).contains(&it.round()).then_some(it.round() as u8);
        Some(Self(along(position.0, WIDTH)?, along(position.1, HEIGHT)?))
    }

    /// A neighbour. At the edge of the field, that is the cell itself.
    pub fn step(self, right: i8, down: i8) -> Self {
        Self(self.0.saturating_add_signed(right).min(WIDTH - 1), self.1.saturating_add_signed(down).min(HEIGHT - 1))
    }

    pub fn is_road(self) -> bool {
        let between = |it, a: u8, b: u8| (a.min(b)..=a.max(b)).contains(&it);
        ROAD.array_windows().any(|[a, b]| between(self.0, a.0, b.0) && between(self.1, a.1, b.1))
    }
}
