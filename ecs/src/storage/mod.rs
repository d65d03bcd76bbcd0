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

use crate::bits::{bit, ones, room_for};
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

    /// Which of the 64 columns from `64 * word` on have a value in a block.
    #[inline(always)]
    pub(crate) fn touched(&self, block: usize, word: usize) -> u64 {
        self.touched.get(block * self.stride + word).copied().unwrap_or(0)
    }

    /// Sets presence bits, and gives the block memory in the default layout. The caller fills the slots at once.
    ///
    /// # Safety
    /// `id` is a component of this world, and `mask` is not zero.
    #[inline(always)]
    pub(crate) unsafe fn occupy(&mut self, id: usize, block: usize, mask: u64) {
        // SAFETY: same contract.
        if !unsafe { self.columns.get_unchecked_mut(id) }.present.add_to_occupied(block, mask) {
            self.open_block(id, block, mask);
        }
    }

    #[cold]
    #[inline(never)]
    fn open_block(&mut self, id: usize, block: usize, mask: u64) {
        let column = &mut self.columns[id];
        column.grow(block + 1);
        if column.info.place == Place::Blocks {
            column.blocks.obtain(block);
        }
        if self.touched.len() < (block + 1) * self.stride {
            self.touched.resize(room_for(block + 1) * self.stride, 0);
        }
        self.touched[block * self.stride + id / 64] |= bit(id);
        // SAFETY: the column has grown, and `&mut self` excludes other users.
        unsafe { column.present.mark(block, mask) };
    }

    /// Clears the presence bit of a value that was moved out or needs no drop.
    ///
    /// # Safety
    /// Column `id` has some value in the block of `index`.
    #[inline(always)]
    pub(crate) unsafe fn forget(&mut self, id: usize, index: usize) {
        // SAFETY: same contract.
        if unsafe { self.columns.get_unchecked_mut(id).present.clear_leaf(index) } {
            self.close_block(id, index / 64);
        }
    }

    #[cold]
    #[inline(never)]
    fn close_block(&mut self, id: usize, block: usize) {
        self.columns[id].present.subtract(block, 0);
        self.touched[block * self.stride + id / 64] &= !bit(id);
    }

    /// Removes the values at `index` that take no more than clearing a bit, and tells whether that
    /// was all.
    #[inline(always)]
    pub(crate) fn forget_all(&mut self, index: usize) -> bool {
        let (mut complete, stride) = (true, self.stride);
        for word in 0..stride {
            let Some(&touched) = self.touched.get(index / 64 * stride + word) else { break };
            for id in ones(touched).map(|bit| word * 64 + bit) {
                // SAFETY: `touched` names the columns that have a value in this block.
                unsafe {
                    let column = self.columns.get_unchecked(id);
                    if column.forgettable {
                        self.forget(id, index);
                    } else {
                        complete &= !column.present.has(index);
                    }
                }
            }
        }
        complete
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
