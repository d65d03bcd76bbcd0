//! Where component values live: blocks, groups and sectors.
//!
//! The raw pointers are here. Other layers read a column through a [`ColumnView`] or a [`ColumnRef`], and change it
//! through a [`ColumnMut`], which marks what it writes.

mod capacity;
mod column;
mod copy;
mod followers;
mod group;
mod layout;
mod members;
mod pin;
mod presence;
mod sector;
mod span;
mod write;

pub(crate) use column::{Column, ColumnValues};
pub use column::{ColumnRef, ColumnView};
pub(crate) use copy::StorageCopy;
pub use followers::IndexListing;
pub(crate) use group::GroupTable;
pub use layout::LayoutInfo;
pub(crate) use layout::{Layouts, Site, place};
pub(crate) use members::Addresses;
pub use members::Members;
pub(crate) use pin::PinState;
pub(crate) use sector::SectorTable;
pub use span::{Span, SpanEntities};
pub(crate) use write::{ColumnMut, Inserted};

use crate::base::lock::Lazy;
use crate::change::{Role, Watch};
use crate::stream::ErasedStream;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use followers::IndexCell;

/// The row of an entity that has none.
const NO_ROW: u32 = u32::MAX;

/// All columns of a world, by component id.
pub(crate) struct Storage {
    columns: Box<[Column]>,
    groups: Box<[GroupTable]>,
    sectors: Box<[SectorTable]>,
    /// For each block of entities, `stride` words with a bit for each column that has a value there.
    columns_by_block: Vec<u64>,
    stride: usize,
    /// Until then, only blocks of large values can be thin.
    was_shrunk: bool,
    /// Made when the first is read.
    indexes: Lazy<Box<[IndexCell]>>,
    /// What the last checksum has left for the next.
    #[cfg(feature = "serde")]
    pub(crate) checksum_memo: followers::Memo,
    layouts: Layouts,
    /// The type of the world, which stands for `layouts`.
    world: TypeId,
}

impl Storage {
    pub(crate) fn new(world: TypeId, layouts: Layouts) -> Self {
        let Layouts { components, groups, sectors } = layouts;
        Self {
            columns: components.iter().map(Column::new).collect(),
            groups: groups.iter().map(|group| GroupTable::new(group.columns)).collect(),
            sectors: sectors.iter().map(|sector| SectorTable::new(sector.columns, sector.record(components))).collect(),
            columns_by_block: Vec::new(),
            stride: layouts.stride(),
            was_shrunk: false,
            indexes: Lazy::new(),
            #[cfg(feature = "serde")]
            checksum_memo: Default::default(),
            layouts,
            world,
        }
    }

    #[inline(always)]
    pub(crate) fn world(&self) -> TypeId {
        self.world
    }

    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline(always)]
    pub(crate) fn groups(&self) -> &[GroupTable] {
        &self.groups
    }

    #[inline(always)]
    pub(crate) fn sectors(&self) -> &[SectorTable] {
        &self.sectors
    }

    pub(crate) fn sector_mut(&mut self, id: usize) -> &mut SectorTable {
        &mut self.sectors[id]
    }

    /// Adds a subscriber to a column's changes, and returns its position.
    pub(crate) fn subscribe(&mut self, id: usize, watch: Watch, role: Role, writer: Option<(usize, usize)>) -> usize {
        let column = &mut self.columns[id];
        let position = column.tracker.subscribe(column.info, watch, role, writer);
        column.tracker.grow(column.present.blocks());
        *column.is_plain.get_mut() &= !column.tracker.follows_removals();
        position
    }

    /// A column's log, if anything reads it.
    #[inline]
    pub(crate) fn log_mut(&mut self, id: usize) -> Option<&mut ErasedStream> {
        self.columns[id].log.as_mut()
    }

    /// The same, which `new` makes from the column's limit if it is the first reader that asks.
    pub(crate) fn open_log(&mut self, id: usize, new: fn(usize) -> ErasedStream) -> &mut ErasedStream {
        let column = &mut self.columns[id];
        *column.is_plain.get_mut() = false;
        *column.reports_removals.get_mut() = true;
        column.log.get_or_insert_with(|| new(column.info.removal_limit))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.clear();
    }
}
