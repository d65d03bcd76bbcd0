//! Owning groups. An entity with every member has a row, the same in each member's packed buffer.
//! The values of other entities stay in blocks, so joining moves each value once.

#![allow(unsafe_code)]

use super::{Column, NO_ROW, Site};
use crate::base::bits::{Bits, ones};
use crate::base::buffer::{Buffer, copy_value};
use crate::base::epochs::{Dated, Epochs, Stale};
use crate::entity::Entity;
use alloc::vec::Vec;

/// Invariant: `members`, `rows` and `owners` describe the same entities, which are exactly those
/// that have every column of `columns`.
pub(crate) struct GroupTable {
    pub(super) columns: &'static [usize],
    members: Bits,
    rows: Vec<u32>,
    owners: Vec<Entity>,
    /// Rows in each packed buffer.
    pub(super) capacity: usize,
    /// Of the rows that the entities of each block have.
    epochs: Epochs,
}

impl GroupTable {
    pub(super) fn new(columns: &'static [usize]) -> Self {
        let (members, epochs) = Default::default();
        Self { columns, members, rows: Vec::new(), owners: Vec::new(), capacity: 0, epochs }
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> u32 {
        self.rows.get(index).copied().unwrap_or(NO_ROW)
    }

    /// The ids of its members.
    #[cfg(feature = "serde")]
    pub(crate) fn columns(&self) -> &'static [usize] {
        self.columns
    }

    /// The indices of the entities that have a row.
    #[inline(always)]
    pub(crate) fn members(&self) -> &Bits {
        &self.members
    }

    /// The entity of each row.
    #[inline(always)]
    pub(crate) fn owners(&self) -> &[Entity] {
        &self.owners
    }

    /// How many of `len` entities from `index` on, at least one, have the values of a member side by side.
    #[inline]
    #[cfg(feature = "serde")]
    pub(super) fn adjacent(&self, index: usize, len: usize) -> usize {
        match self.owners.get(self.row(index) as usize..) {
            Some(rows) => {
                rows.iter().zip(index..index + len).take_while(|(owner, index)| owner.slot() == *index).count()
            }
            None => len.min((self.members.word(index / 64) >> (index % 64)).trailing_zeros() as usize),
        }
    }

    /// Gives the entity a row, moves its other members there, and returns the slot for the site's value.
    ///
    /// # Safety
    /// The site is of this group, the entity has every other member, and the caller fills the slot at once.
    #[inline(always)]
    pub(super) unsafe fn join(&mut self, columns: &mut [Column], site: Site, entity: Entity) -> *mut u8 {
        let (index, row) = (entity.slot(), self.owners.len());
        if row == self.capacity || index >= self.rows.len() {
            self.make_room(columns, index);
        }
        self.owners.push(entity);
        self.members.insert(index);
        self.epochs.touch(index / 64);
        // SAFETY: there is room for the row and the index. The entity had no row, so its values are in blocks.
        unsafe {
            *self.rows.get_unchecked_mut(index) = row as u32;
            for &id in site.members {
                let (column, size) = (columns.get_unchecked_mut(id), site.components[id].value.size());
                if id != site.id {
                    copy_value(column.blocks.slot(index, size), column.packed.start().add(row * size), size);
                    if column.present.word(index / 64) == self.members.word(index / 64) {
                        column.blocks.release(index / 64);
                    }
                }
            }
            columns.get_unchecked(site.id).packed.start().add(row * site.components[site.id].value.size())
        }
    }

    #[cold]
    fn make_room(&mut self, columns: &mut [Column], index: usize) {
        if self.owners.len() == self.capacity {
            self.set_capacity(columns, (self.capacity * 2).max(4));
        }
        if index >= self.rows.len() {
            self.rows.resize((index / 64 + 1) * 64, NO_ROW);
        }
    }

    /// Moves the entity's other members back to their blocks, and the last row into its row.
    ///
    /// # Safety
    /// The site is of this group, the entity has a row, and the site's value was moved out of it.
    #[inline(always)]
    pub(super) unsafe fn leave(&mut self, columns: &mut [Column], site: Site, index: usize) {
        // SAFETY: both rows are in use, their owners are in `rows`, and the entity's slots in its blocks are free.
        unsafe {
            let (row, last) = (*self.rows.get_unchecked(index) as usize, self.owners.len() - 1);
            for &id in site.members {
                let (column, size) = (columns.get_unchecked_mut(id), site.components[id].value.size());
                let packed = column.packed.start();
                if id != site.id {
                    copy_value(packed.add(row * size), column.blocks.obtain(index / 64).add(index % 64 * size), size);
                }
                if row != last {
                    copy_value(packed.add(last * size), packed.add(row * size), size);
                }
            }
            let moved = self.owners.pop().unwrap_unchecked();
            if let Some(owner) = self.owners.get_mut(row) {
                *owner = moved;
                *self.rows.get_unchecked_mut(moved.slot()) = row as u32;
            }
            *self.rows.get_unchecked_mut(index) = NO_ROW;
            if self.epochs.are_kept() {
                self.epochs.touch(index / 64);
                self.epochs.touch(moved.slot() / 64);
            }
        }
        self.members.remove(index);
    }

    /// Moves the rows into buffers for `capacity` rows, or for the rows in use if that is more.
    #[cold]
    pub(super) fn set_capacity(&mut self, columns: &mut [Column], capacity: usize) {
        let capacity = capacity.max(self.owners.len());
        self.capacity = self.capacity.min(capacity);
        for &id in self.columns {
            let column = &mut columns[id];
            let moved = Buffer::new(column.info.value.layout(), capacity);
            let bytes = self.owners.len() * column.info.value.size();
            // SAFETY: both buffers have room for the rows in use.
            unsafe { core::ptr::copy_nonoverlapping(column.packed.start(), moved.start(), bytes) };
            column.packed = moved;
        }
        self.capacity = capacity;
    }

    /// Rearranges the rows, so that row `n` holds what row `order[n]` held. Returns `false`, with nothing
    /// done, unless `order` names each row once.
    pub(super) fn reorder(&mut self, columns: &mut [Column], order: &[u32]) -> bool {
        let mut unnamed = alloc::vec![true; self.owners.len()];
        if order.len() != unnamed.len()
            || !order.iter().all(|&row| unnamed.get_mut(row as usize).is_some_and(core::mem::take))
        {
            return false;
        }
        for &id in self.columns {
            let column = &mut columns[id];
            let (size, sorted) = (column.info.value.size(), Buffer::new(column.info.value.layout(), self.capacity));
            for (to, &from) in order.iter().enumerate() {
                // SAFETY: both rows are below `capacity`, in different buffers.
                unsafe {
                    copy_value(column.packed.start().add(from as usize * size), sorted.start().add(to * size), size)
                };
            }
            column.packed = sorted;
        }
        self.owners = order.iter().map(|&row| self.owners[row as usize]).collect();
        for (row, owner) in self.owners.iter().enumerate() {
            if core::mem::replace(&mut self.rows[owner.slot()], row as u32) != row as u32 {
                self.epochs.touch(owner.slot() / 64);
            }
        }
        true
    }

    /// Forgets all rows, whose values must be gone.
    pub(super) fn clear(&mut self) {
        self.members.clear();
        self.rows.clear();
        self.owners.clear();
        self.epochs.touch_all();
    }

    pub(crate) fn dated(&self) -> Dated<'_> {
        (&self.epochs, self.members.summarized_blocks())
    }

    /// The blocks whose entities may have other rows in `other`.
    pub(super) fn begin_copy(&mut self, other: &Self) -> Stale {
        self.epochs.begin(self.members.summarized_blocks(), Some(other.dated()))
    }

    /// Takes the rows of `other`. The values in the `moved` blocks must be gone, and the caller fills them in.
    pub(super) fn copy_from(&mut self, columns: &mut [Column], other: &Self, moved: Stale) {
        if self.capacity < other.owners.len() {
            self.set_capacity(columns, other.capacity);
        }
        self.members.copy_stale(&other.members, &moved, |_, _| ());
        moved.copy(&mut self.rows, &other.rows, 64);
        let blocks = other.members.summarized_blocks();
        let kept = if moved.are_many_of(blocks) { 0 } else { self.owners.len().min(other.owners.len()) };
        self.owners.truncate(kept);
        self.owners.extend_from_slice(&other.owners[kept..]);
        for block in moved.blocks(if kept == 0 { 0 } else { blocks }) {
            for row in ones(other.members.word(block)).map(|bit| other.rows[block * 64 + bit] as usize) {
                self.owners[row] = other.owners[row];
            }
        }
        self.epochs.finish(moved);
    }

    pub(super) fn shrink_to_fit(&mut self, columns: &mut [Column]) {
        self.epochs = Epochs::default();
        let blocks = self.members.used_blocks();
        self.members.truncate(blocks);
        self.rows.truncate(blocks * 64);
        self.rows.shrink_to_fit();
        self.owners.shrink_to_fit();
        self.set_capacity(columns, 0);
    }

    /// The size of the index, without the values.
    pub(super) fn bytes(&self) -> usize {
        self.members.bytes()
            + self.epochs.bytes()
            + self.rows.capacity() * 4
            + self.owners.capacity() * size_of::<Entity>()
    }
}
