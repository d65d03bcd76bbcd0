//! Those who follow a column from a shared world: copies, checksums, versions and indexes.
//!
//! Several threads may ask at once. So whoever reads a tracker through a shared world first *settles* the column: it
//! hands out the marks, in its turn. No new mark can come until the world is borrowed mutably again.

#![allow(unsafe_code)]

use super::{ColumnView, Storage};
use crate::base::epochs::Dated;
use crate::component::Place;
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
    fn follow(self) {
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
        column.tracker.marks_everything.store(true, Release);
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
