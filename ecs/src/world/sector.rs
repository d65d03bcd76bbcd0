//! A sector and its pins as users see them.

use super::{Core, Members};
use crate::storage::{PinState, Place, SectorTable};
use crate::{Entity, Error};
use alloc::sync::Arc;
use core::marker::PhantomData;

/// The records in which the components `M` lie side by side.
pub struct Sector<'w, M> {
    pub(super) table: &'w SectorTable,
    pub(super) members: PhantomData<fn() -> M>,
}

impl<M> Sector<'_, M> {
    /// The number of entities that have any member.
    #[must_use]
    pub fn len(&self) -> usize {
        self.table.len
    }

    /// Whether no entity has a member.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.table.len == 0
    }

    /// The share of holes among the records, from 0 to 1.
    #[must_use]
    pub fn fragmentation(&self) -> f32 {
        self.table.fragmentation()
    }
}

/// A [`Sector`] that can be compacted and pinned. Compaction marks nothing changed.
pub struct SectorMut<'w, M> {
    /// Sector `id` of this core has the members `M`.
    pub(super) core: &'w mut Core,
    pub(super) id: usize,
    /// Invariant, since a supertype of `M` could write values that are no `M`.
    pub(super) members: PhantomData<fn(M) -> M>,
}

impl<M: Members> SectorMut<'_, M> {
    fn table(&mut self) -> &mut SectorTable {
        &mut self.core.storage.sectors[self.id]
    }

    /// Moves records into the holes and frees chunks, in linear time. Pinned records stay in place.
    pub fn compact(&mut self) {
        self.table().compact(false);
    }

    /// Compacts from the end until it meets a pinned record, and tells whether no hole is left.
    pub fn try_compact(&mut self) -> bool {
        self.table().compact(true)
    }

    /// Sets the [`fragmentation`](Sector::fragmentation) above which the sector is compacted between
    /// stages. It starts at 0.2; with 1.0 or more that never happens.
    pub fn set_threshold(&mut self, threshold: f32) {
        self.table().threshold = threshold;
    }

    /// Keeps the entity's record at its address for as long as the result, or a clone of it, lives.
    ///
    /// # Errors
    /// [`Error::Dead`], or [`Error::Missing`] if the entity has no member.
    pub fn pin(&mut self, entity: Entity) -> Result<Pinned<M>, Error> {
        self.core.entities.check(entity)?;
        let members = self.table().columns;
        let (state, record) = self.table().pin(entity.slot()).ok_or_else(|| self.core.absence(entity, members[0]))?;
        let pointers = M::pointers(|position| match &self.core.storage.columns[members[position]] {
            column if !column.present.has(entity.slot()) => core::ptr::null_mut(),
            column => {
                let Place::Sector { offset, .. } = column.info.place else { unreachable!("a member of a sector") };
                record.wrapping_add(offset as usize)
            }
        });
        Ok(Pinned { state, entity, pointers })
    }
}

/// Keeps one record of a sector at its address, for a library that holds pointers.
///
/// A member that is removed while pinned is hidden at once, and dropped when the last pin goes,
/// even if the world is gone by then. `take` refuses it, and `Removed` has no last value for it.
/// While the entity has another member, inserting it again replaces it in place.
pub struct Pinned<M: Members> {
    state: Arc<PinState>,
    entity: Entity,
    pointers: M::Pointers,
}

// SAFETY: no safe method follows the pointers, and the values that a pin may drop are `Send`.
unsafe impl<M: Members> Send for Pinned<M> {}
// SAFETY: as above.
unsafe impl<M: Members> Sync for Pinned<M> {}

impl<M: Members> Pinned<M> {
    /// The entity that was pinned, which may be dead by now.
    #[must_use]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// A pointer to each member; null for one that the entity lacked when it was pinned.
    ///
    /// They are valid while the pin lives. Following one takes `unsafe`, and your own proof that the
    /// world is not using the value at that time. A write through one is not marked as a change.
    #[must_use]
    pub fn pointers(&self) -> M::Pointers {
        self.pointers
    }
}

impl<M: Members> Clone for Pinned<M> {
    fn clone(&self) -> Self {
        self.state.acquire();
        Self { state: Arc::clone(&self.state), ..*self }
    }
}

impl<M: Members> Drop for Pinned<M> {
    fn drop(&mut self) {
        self.state.release();
    }
}
