//! Reads a world or a snapshot without knowing its type.

use crate::base::bits::Bits;
use crate::entity::Entity;
use crate::state::Snapshot;
use crate::store::{Declared, WorldState};
use crate::world::MemoryReport;

/// The state of some world. Nothing that is done through it leaves a trace there.
#[derive(Clone, Copy)]
pub struct Look<'w>(pub(super) &'w WorldState);

impl<'w> Look<'w> {
    /// Looks at a world.
    pub fn at<W: Declared>(world: &'w W) -> Self {
        Self(WorldState::of(world))
    }

    /// Looks at the world as it was.
    #[must_use]
    pub fn back_at<W>(snapshot: &'w Snapshot<W>) -> Self {
        Self(snapshot.0.state())
    }

    /// Its tick.
    #[must_use]
    pub fn tick(self) -> u64 {
        self.0.tick
    }

    /// The number of living entities.
    #[must_use]
    pub fn population(self) -> usize {
        self.0.entities.len
    }

    /// How many blocks of 64 indices hold them all.
    #[must_use]
    pub fn blocks(self) -> usize {
        self.0.entities.alive.used_blocks()
    }

    /// The living entities of a block.
    #[inline]
    #[must_use]
    pub fn alive(self, block: usize) -> u64 {
        self.0.entities.alive.word(block)
    }

    /// The living entity at an index.
    #[inline]
    #[must_use]
    pub fn entity(self, index: usize) -> Option<Entity> {
        self.0.entities.alive.has(index).then(|| self.0.entities.at(index))
    }

    /// Whether the entity is alive.
    #[must_use]
    pub fn contains(self, entity: Entity) -> bool {
        self.0.entities.contains(entity)
    }

    #[inline]
    fn column(self, column: usize) -> &'w Bits {
        self.0.storage.columns()[column].present()
    }

    /// The entities of a block that are in a column.
    #[inline]
    #[must_use]
    pub fn present(self, column: usize, block: usize) -> u64 {
        self.column(column).word(block)
    }

    /// How many entities are in a column.
    #[must_use]
    pub fn count(self, column: usize) -> usize {
        self.column(column).count()
    }

    /// Whether the entity is alive and in a column.
    #[must_use]
    pub fn has(self, column: usize, entity: Entity) -> bool {
        self.0.holds(self.0.storage.view(column), entity)
    }

    /// The tick of the last change to a value of a `stamped` component.
    #[must_use]
    pub fn stamp(self, column: usize, entity: Entity) -> Option<u64> {
        let is_kept = self.0.catalog.components[column].tracking.stamped && self.has(column, entity);
        let view = is_kept.then(|| self.0.storage.view(column))?;
        view.settle_history();
        Some(view.history(entity.slot(), 0)?.1)
    }

    /// The memory of each column but the markers of relations.
    #[must_use]
    pub fn memory(self) -> MemoryReport {
        self.0.memory()
    }
}
