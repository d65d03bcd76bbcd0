//! A spatial grid: who is near a point.

use super::{Army, Vec2};
use ecs::prelude::*;
use serde::Serialize;

/// The side of a cell, in tiles.
const CELL: i32 = 4;

/// The list of the grid that holds a unit, once it has been filed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Filed(Option<u32>);

/// A list of units for each army and cell, in the order of their indices.
///
/// It holds no positions, so a move within a cell leaves it untouched.
#[derive(Default, PartialEq, Serialize)]
pub struct Grid {
    columns: i32,
    rows: i32,
    lists: Vec<Vec<Entity>>,
}

/// Not derived, because a derived `clone_from` would allocate every list again in each snapshot.
impl Clone for Grid {
    fn clone(&self) -> Self {
        Self { lists: self.lists.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.columns, self.rows) = (source.columns, source.rows);
        self.lists.clone_from(&source.lists);
    }
}

impl Grid {
    pub(crate) fn new((width, height): (i32, i32)) -> Self {
        let (columns, rows) = (width / CELL + 1, height / CELL + 1);
        Self { columns, rows, lists: vec![Vec::new(); (columns * rows) as usize * Army::BOTH.len()] }
    }

    /// The units of an army in the cells within `reach` of a point. Some are further away.
    pub fn near(&self, army: Army, point: Vec2, reach: f32) -> impl Iterator<Item = Entity> {
        let corner = Vec2::new(reach, reach);
        let ((left, top), (right, bottom)) = (self.cell(point - corner), self.cell(point + corner));
        let row = move |y| &self.lists[self.list(army, (left, y))..=self.list(army, (right, y))];
        (top..=bottom).flat_map(row).flatten().copied()
    }

    /// Moves a unit to the list for its position, unless it is there.
    pub(crate) fn file(&mut self, unit: Entity, army: Army, position: Vec2, filed: &mut Filed) {
        let list = self.list(army, self.cell(position));
        if *filed != Filed(Some(list as u32)) {
            self.remove(unit, *filed);
            *filed = Filed(Some(list as u32));
            let list = &mut self.lists[list];
            list.insert(list.partition_point(|other| other.index() < unit.index()), unit);
        }
    }

    pub(crate) fn remove(&mut self, unit: Entity, filed: Filed) {
        if let Filed(Some(list)) = filed {
            self.lists[list as usize].retain(|&other| other != unit);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.lists.iter_mut().for_each(Vec::clear);
    }

    /// Adds a unit with a higher index than any so far, which needs no search.
    pub(crate) fn append(&mut self, unit: Entity, army: Army, position: Vec2) -> Filed {
        let list = self.list(army, self.cell(position));
        self.lists[list].push(unit);
        Filed(Some(list as u32))
    }

    fn cell(&self, point: Vec2) -> (i32, i32) {
        ((point.x as i32 / CELL).clamp(0, self.columns - 1), (point.y as i32 / CELL).clamp(0, self.rows - 1))
    }

    fn list(&self, army: Army, (x, y): (i32, i32)) -> usize {
        ((army as i32 * self.rows + y) * self.columns + x) as usize
    }
}
