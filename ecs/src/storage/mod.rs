//! Where component values live: blocks, groups and sectors. The raw pointers are here.

mod blocks;
mod buffer;
mod column;
mod component;
mod copy;
mod group;
mod pin;
mod sector;
mod values;

pub(crate) use blocks::Blocks;
pub(crate) use column::Column;
pub use column::ColumnView;
pub use component::{Component, ComponentInfo, Place, Required, Storable, Tracking};
pub(crate) use component::{HookFn, ReplaceHookFn};
pub(crate) use group::GroupTable;
pub(crate) use pin::PinState;
pub(crate) use sector::SectorTable;
pub(crate) use values::Site;

use crate::bits::{bit, room_for};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// The row of an entity that has none.
const NO_ROW: u32 = u32::MAX;

/// All columns of a world, by component id.
pub(crate) struct Storage {
    pub(crate) columns: Box<[Column]>,
    pub(crate) groups: Box<[GroupTable]>,
    pub(crate) sectors: Box<[SectorTable]>,
    /// For each block of entities, `stride` words with a bit for each column that has a value there.
    touched: Vec<u64>,
    pub(crate) stride: usize,
}

impl Storage {
    pub(crate) fn new(columns: Box<[Column]>, groups: Box<[GroupTable]>, sectors: Box<[SectorTable]>) -> Self {
        Self { stride: columns.len().div_ceil(64), columns, groups, sectors, touched: Vec::new() }
    }

    /// # Safety
    /// `id` is a component of this world, and `place` is its place.
    #[inline(always)]
    pub(crate) unsafe fn view_at(&self, id: usize, place: Place) -> ColumnView<'_> {
        // SAFETY: the caller bounds `id`.
        ColumnView { column: unsafe { self.columns.get_unchecked(id) }, storage: self, place }
    }

    #[inline]
    pub(crate) fn view(&self, id: usize) -> ColumnView<'_> {
        let column = &self.columns[id];
        ColumnView { column, storage: self, place: column.info.place }
    }

    /// Which columns have a value in a block, 64 to a word. The caller passes `stride` as a constant if it can.
    #[inline(always)]
    pub(crate) fn touched(&self, block: usize, stride: usize) -> Option<&[u64]> {
        debug_assert_eq!(stride, self.stride);
        self.touched.get(block * stride..(block + 1) * stride)
    }

    /// Sets presence bits, and gives the block memory in the default layout. The caller fills the slots at once.
    ///
    /// # Safety
    /// `id` is a component of this world, and `mask` is not zero.
    #[inline(always)]
    pub(crate) unsafe fn occupy(&mut self, id: usize, block: usize, mask: u64) {
        // SAFETY: same contract.
        if !unsafe { self.columns.get_unchecked_mut(id) }.present.add_to_occupied(block, mask) {
            core::hint::cold_path();
            self.open_blocks(&[id], block, mask);
        }
    }

    /// [`Storage::occupy`] for several columns, with one test for all.
    ///
    /// # Safety
    /// As there, for each id, and `stride` is this storage's.
    #[inline(always)]
    pub(crate) unsafe fn occupy_all(&mut self, ids: &[usize], stride: usize, block: usize, mask: u64) {
        let has_all = |touched: &[u64]| ids.iter().fold(true, |all, &id| all & (touched[id / 64] & bit(id) != 0));
        if self.touched(block, stride).is_some_and(has_all) {
            // SAFETY: each of these columns has a value in the block.
            ids.iter().for_each(|&id| unsafe { self.columns.get_unchecked_mut(id).present.add_to_open(block, mask) });
        } else {
            core::hint::cold_path();
            self.open_blocks(ids, block, mask);
        }
    }

    #[inline(never)]
    fn open_blocks(&mut self, ids: &[usize], block: usize, mask: u64) {
        self.cover(block + 1);
        for &id in ids {
            let column = &mut self.columns[id];
            column.grow(block + 1);
            if matches!(column.info.place, Place::Blocks) {
                column.blocks.obtain(block);
            }
        }
        // Only now, when nothing can fail, since the values are not written yet.
        for &id in ids {
            self.touched[block * self.stride + id / 64] |= bit(id);
            // SAFETY: the column has grown.
            unsafe { self.columns[id].present.add_within(block, mask) };
        }
    }

    #[inline]
    fn cover(&mut self, blocks: usize) {
        if self.touched.len() < blocks * self.stride {
            self.touched.resize(room_for(blocks) * self.stride, 0);
        }
    }

    /// Prepares columns for `additional` more blocks, which end at block `reach` at the latest.
    pub(crate) fn expect_blocks(&mut self, ids: &[usize], additional: usize, reach: usize) {
        self.cover(reach);
        for &id in ids {
            self.columns[id].grow(reach);
            self.columns[id].blocks.expect(additional);
        }
    }

    /// Clears the presence bits of values that were moved out or need no drop.
    ///
    /// # Safety
    /// Column `id` has some value in the block.
    #[inline(always)]
    pub(crate) unsafe fn forget(&mut self, id: usize, block: usize, mask: u64) {
        // SAFETY: same contract.
        if unsafe { self.columns.get_unchecked_mut(id).present.clear_leaf(block, mask) } {
            self.close_block(id, block);
        }
    }

    #[cold]
    #[inline(never)]
    fn close_block(&mut self, id: usize, block: usize) {
        self.columns[id].present.subtract(block, 0);
        self.touched[block * self.stride + id / 64] &= !bit(id);
    }

    /// Makes room for `additional` more values of a component.
    pub(crate) fn reserve(&mut self, id: usize, additional: usize) {
        match self.columns[id].info.place {
            Place::Blocks => self.columns[id].blocks.reserve(additional.div_ceil(64)),
            Place::Group(group) => {
                let group = &mut self.groups[group as usize];
                let rows = group.owners.len().saturating_add(additional);
                if rows > group.capacity {
                    group.set_capacity(&mut self.columns, rows.max(group.capacity * 2));
                }
            }
            Place::Sector { id, .. } => self.sectors[id as usize].reserve(additional),
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        let mut most_blocks = 0;
        for column in &mut self.columns {
            let blocks = column.present.used_blocks();
            most_blocks = most_blocks.max(blocks);
            column.present.truncate(blocks);
            column.tracker.shrink_to(blocks);
            let elsewhere = |block: usize| match column.info.place {
                Place::Blocks => 0,
                Place::Group(id) => self.groups[id as usize].members.word(block),
                Place::Sector { .. } => u64::MAX,
            };
            let used = column.present.words().filter(|&(block, word)| word & !elsewhere(block) != 0);
            column.blocks.shrink_to(blocks, used.map(|(block, _)| block));
        }
        self.groups.iter_mut().for_each(|group| group.shrink_to_fit(&mut self.columns));
        self.sectors.iter_mut().for_each(SectorTable::shrink_to_fit);
        self.touched.truncate(most_blocks * self.stride);
        self.touched.shrink_to_fit();
    }

    /// The size of the tables that belong to no single column.
    pub(crate) fn shared_bytes(&self) -> usize {
        self.touched.capacity() * 8 + size_of_val(&*self.columns)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.clear();
    }
}
