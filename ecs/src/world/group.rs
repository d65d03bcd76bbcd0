//! A group as users see it.

use super::{Core, Members};
use crate::Entity;
use crate::storage::GroupTable;
use alloc::vec::Vec;
use core::marker::PhantomData;

/// The entities that have all of the components `M`, packed in rows.
pub struct Group<'w, M> {
    /// Group `id` of this core has the members `M`.
    pub(super) core: &'w Core,
    pub(super) id: usize,
    pub(super) members: PhantomData<fn() -> M>,
}

impl<'w, M: Members> Group<'w, M> {
    fn table(&self) -> &'w GroupTable {
        &self.core.storage.groups[self.id]
    }

    fn starts(&self) -> M::Pointers {
        M::pointers(|position| self.core.storage.columns[self.table().columns[position]].packed.start())
    }

    /// The number of entities, in constant time.
    #[must_use]
    pub fn len(&self) -> usize {
        self.entities().len()
    }

    /// Whether no entity has all members.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.entities().is_empty()
    }

    /// The entity of each row.
    #[must_use]
    pub fn entities(&self) -> &'w [Entity] {
        &self.table().owners
    }

    /// A slice for each member, in the order of [`entities`](Self::entities).
    #[must_use]
    pub fn slices(&self) -> M::Slices<'w> {
        // SAFETY: every row has a value of each member, and the world is borrowed.
        unsafe { M::slices(self.starts(), self.len()) }
    }
}

/// A [`Group`] that can be written and sorted.
pub struct GroupMut<'w, M> {
    /// Group `id` of this core has the members `M`.
    pub(super) core: &'w mut Core,
    pub(super) id: usize,
    /// Invariant, since a supertype of `M` could write values that are no `M`.
    pub(super) members: PhantomData<fn(M) -> M>,
}

impl<'w, M: Members> GroupMut<'w, M> {
    fn shared(&self) -> Group<'_, M> {
        Group { core: self.core, id: self.id, members: PhantomData }
    }

    /// A mutable slice for each member. This counts as a change to all their values.
    #[must_use]
    pub fn slices_mut(self) -> M::SlicesMut<'w> {
        let group = self.shared();
        // SAFETY: the world is borrowed mutably for `'w`, and the marks have room for present values.
        unsafe {
            for view in group.table().columns.iter().map(|&id| group.core.storage.view(id)) {
                if view.column.tracker.ledger.is_some() {
                    view.hand_out(false);
                }
                if let Some(marks) = view.marks() {
                    group.table().members.words().for_each(|(block, word)| marks.mark(block, word));
                }
            }
            M::slices_mut(group.starts(), group.len())
        }
    }

    /// Sorts the rows, which is the order in which systems visit them until entities join or leave.
    /// The sort is stable, and marks nothing changed.
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(Entity, M::Refs<'_>) -> K) {
        let group = self.shared();
        let (starts, entities) = (group.starts(), group.entities());
        let mut order: Vec<u32> = (0..entities.len() as u32).collect();
        // SAFETY: the row is in use, and nothing writes it during the call.
        order.sort_by_cached_key(|&row| key(entities[row as usize], unsafe { M::refs(starts, row as usize) }));
        let storage = &mut self.core.storage;
        // SAFETY: sorting leaves a permutation, whatever `Ord` does.
        unsafe { storage.groups[self.id].reorder(&mut storage.columns, &order) };
    }
}
