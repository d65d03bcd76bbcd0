//! Those who follow a column from a shared world: copies, checksums, versions and indexes.
//!
//! Several threads may ask at once. So whoever reads a tracker through a shared world first *settles* the column: it
//! hands out the marks, in its turn. No new mark can come until the world is borrowed mutably again.

#![allow(unsafe_code)]

use super::{ColumnView, Storage};
use crate::base::bits::Marks;
use crate::base::cell::{BacklogCell, Erased};
use crate::base::epochs::Dated;
use crate::change::{Derived, Follower, IndexTable};
use crate::component::{Indexable, Place};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

impl<'w> ColumnView<'w> {
    pub(crate) fn settle(self) {
        // SAFETY: only a query writes through a shared storage, and its contract excludes readers. All others that
        // may be using the tracker have come here first.
        unsafe { self.hand_out(true) }
    }

    /// [`Self::settle`] for a column with versions or stamps, in one load if nothing was written since.
    #[inline]
    pub(crate) fn settle_history(self) {
        let is_booked = &self.column().tracker.is_booked;
        if !is_booked.load(Acquire) {
            self.settle();
            is_booked.store(true, Release);
        }
    }

    /// Has every write, insertion and removal marked from now on.
    pub(crate) fn follow(self) {
        let column = self.column();
        if column.tracker.marks_everything.load(Acquire) {
            return;
        }
        let _turn = column.tracker.turn();
        if !column.tracker.tracks_changes.swap(true, Relaxed) {
            // SAFETY: as in `settle`, nothing writes the column. Marks that nothing tracked are read only in a turn.
            unsafe { column.tracker.changed.write() }.grow(column.present.blocks());
        }
        column.tracker.tracks_insertions.store(true, Relaxed);
        column.is_plain.store(false, Relaxed);
        column.reports_removals.store(true, Relaxed);
        column.tracker.marks_everything.store(true, Release);
    }

    /// Whether the followers of a settled column hear of every change to a value from now on.
    #[cfg(feature = "serde")]
    pub(crate) fn follow_if_inert(self) -> bool {
        if self.column().info.inertia.is_inert() {
            self.follow();
        }
        self.dated().is_some()
    }

    /// The epochs of a settled column, if nothing but a marked write can have changed a value.
    pub(crate) fn dated(self) -> Option<Dated<'w>> {
        let column = self.column();
        if !column.info.inertia.is_inert() || !column.tracker.marks_everything.load(Acquire) {
            return None;
        }
        if let Place::Sector { id, .. } = self.place() {
            let _turn = column.tracker.turn();
            if column.is_exposed.swap(self.storage.sectors[id as usize].has_pins(), Relaxed) {
                column.tracker.epochs.touch_all();
                column.tracker.followers.tell_of_pins();
            }
        }
        Some((&column.tracker.epochs, column.present.summarized_blocks()))
    }
}

impl Storage {
    pub(crate) fn settle(&self) {
        (0..self.columns.len()).for_each(|id| self.view(id).settle());
    }

    /// Starts to keep epochs for each column whose values change only by writes.
    pub(crate) fn keep_epochs(&self) {
        let inert = (0..self.columns.len()).filter(|&id| self.columns[id].info.inertia.is_inert());
        inert.for_each(|id| self.view(id).follow());
    }

    /// Has a column marked as in another storage, whose epochs it is about to take.
    pub(super) fn follow_like(&self, other: &Self, id: usize) {
        if other.columns[id].info.inertia.is_inert() && other.columns[id].tracker.marks_everything.load(Acquire) {
            self.view(id).follow();
        }
    }
}

/// An entry of a world's `indexes`.
#[derive(Clone, Copy)]
pub struct IndexListing {
    /// Its position.
    pub id: usize,
    /// How many entries there are.
    pub count: usize,
    /// Makes its table.
    pub new: fn() -> Erased<dyn Derived>,
}

impl IndexListing {
    /// The entry of a stand-in world, which nothing reads.
    pub const NONE: Self = Self { id: 0, count: 0, new: IndexTable::<()>::hashed };
}

#[derive(Default)]
pub(super) struct FollowingIndex {
    follower: Follower,
    /// With the id of its column, once it has been read.
    table: Option<(usize, Erased<dyn Derived>)>,
}

#[cfg(feature = "serde")]
pub(super) type Memo = crate::base::lock::Turns<Option<Erased<dyn Derived>>>;

pub(super) type IndexCell = BacklogCell<FollowingIndex>;

impl Storage {
    /// An index of column `id`, which it first brings up to date. A listing always comes with the same column.
    pub(crate) fn index<T: Indexable>(&self, id: usize, listing: IndexListing) -> &IndexTable<T::Value> {
        let column = self.column::<T::Component>(id);
        let cell = self.index_cell(column.view(), listing);
        let followers = &column.view().column().tracker.followers;
        let catch_up = |FollowingIndex { follower, table }: &mut FollowingIndex| {
            let table = table.get_or_insert_with(|| (id, (listing.new)())).1.get_mut::<IndexTable<T::Value>>();
            follower.look(followers, |changed| {
                if changed.is_none() {
                    table.clear();
                }
                let indices = changed.map_or(column.view().present(), Marks::summarized).indices();
                table.update(indices, |index, look| _ = column.lend(index, |it| T::__lend(it, look)));
            });
        };
        // SAFETY: the column is settled, and gets no new mark while an index of it is in use, since that counts as a
        // read of all its values. So the first to come here leaves no backlog, or panics before anybody has the table.
        unsafe { cell.catch_up(true, |it| it.follower.is_behind(followers), catch_up) };
        cell.table.as_ref().expect("a look makes the table").1.get()
    }

    fn index_cell(&self, column: ColumnView<'_>, IndexListing { id, count, .. }: IndexListing) -> &IndexCell {
        column.follow();
        column.settle();
        &self.indexes.call_once(|| (0..count).map(|_| BacklogCell::new(FollowingIndex::default())).collect())[id]
    }

    /// Frees the indexes and what checksums keep, which are built anew when they are next needed.
    pub(super) fn drop_followers(&mut self) {
        #[cfg(feature = "serde")]
        drop(core::mem::take(&mut self.checksum_memo));
        drop(core::mem::take(&mut self.indexes));
    }

    /// The memory of the indexes of a column.
    pub(super) fn index_bytes(&self, id: usize) -> usize {
        let bytes = |cell: &IndexCell| {
            let _turn = cell.turn();
            cell.table.as_ref().filter(|it| it.0 == id).map_or(0, |it| it.1.bytes() + cell.follower.bytes())
        };
        self.indexes.get().into_iter().flatten().map(bytes).sum()
    }
}
