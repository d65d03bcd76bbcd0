//! One component's values, and the view through which every layout is read alike.

use super::blocks::Blocks;
use super::buffer::Buffer;
use super::{ComponentInfo, NO_ROW, Place, Storage};
use crate::bits::{Bits, room_for};
use crate::change::Tracker;
use crate::stream::AnyStream;
use alloc::boxed::Box;

/// Invariants: each bit of `present` stands for a live value, and `blocks` and the tracker have
/// room for as many blocks as `present` has.
pub(crate) struct Column {
    pub(crate) present: Bits,
    pub(crate) blocks: Blocks,
    /// Whether clearing the bit is all that a removal takes.
    pub(crate) forgettable: bool,
    pub(crate) tracker: Tracker,
    /// The rows of the group that owns this column.
    pub(crate) packed: Buffer,
    /// Removals, or the edge log of a relation's marker, if a system reads them.
    pub(crate) log: Option<Box<dyn AnyStream>>,
    pub(crate) info: &'static ComponentInfo,
}

impl Column {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        Self {
            present: Bits::default(),
            blocks: Blocks::new(info.layout),
            forgettable: false,
            tracker: Tracker::new(info),
            packed: Buffer::new(info.layout, 0),
            log: None,
            info,
        }
    }

    /// Decides `forgettable`, once all observers and readers are known.
    pub(crate) fn finish_setup(&mut self) {
        let info = self.info;
        self.forgettable = info.drop.is_none()
            && info.on_remove.is_none()
            && info.place == Place::Blocks
            && !info.marks_edges
            && self.log.is_none()
            && !self.tracker.follows_removals();
    }

    #[inline]
    pub(crate) fn grow(&mut self, blocks: usize) {
        if blocks > self.present.blocks() {
            let blocks = room_for(blocks);
            self.blocks.grow(blocks);
            self.tracker.grow(blocks);
            self.present.grow(blocks);
        }
    }
}

/// A column with what is needed to find its values. Where `place` is a constant, only the code
/// for that layout remains.
#[derive(Clone, Copy)]
pub struct ColumnView<'w> {
    pub(crate) column: &'w Column,
    pub(crate) storage: &'w Storage,
    pub(crate) place: Place,
}

impl ColumnView<'_> {
    /// # Safety
    /// The column has a value at `index`, and `T` is its type.
    #[inline(always)]
    pub(crate) unsafe fn locate<T>(self, index: usize) -> *mut T {
        // SAFETY: same contract.
        unsafe { self.locate_sized(index, size_of::<T>()).cast() }
    }

    /// # Safety
    /// The column has a value at `index`.
    #[inline]
    pub(crate) unsafe fn locate_bytes(self, index: usize) -> *mut u8 {
        // SAFETY: same contract.
        unsafe { self.locate_sized(index, self.column.info.layout.size()) }
    }

    #[inline(always)]
    unsafe fn locate_sized(self, index: usize, size: usize) -> *mut u8 {
        // SAFETY: a present value is in its group's row if it has one, in its sector's record, or
        // else in its block. The ids in `place` come from the catalog that built `storage`.
        unsafe {
            match self.place {
                Place::Blocks => self.column.blocks.slot(index, size),
                Place::Group(id) => match self.storage.groups.get_unchecked(id as usize).row(index) {
                    NO_ROW => self.column.blocks.slot(index, size),
                    row => self.column.packed.start().add(row as usize * size),
                },
                Place::Sector { id, offset, stride } => {
                    self.storage.sectors.get_unchecked(id as usize).record(index, stride as usize).add(offset as usize)
                }
            }
        }
    }

    /// Where slot 0 of a block would be if the values of `mask` lie in their slots, or else null.
    ///
    /// # Safety
    /// The column has the values of `mask`, at least one, and `T` is its type.
    #[inline(always)]
    pub(crate) unsafe fn block_start<T>(self, block: usize, mask: u64) -> *mut T {
        // SAFETY: a block with a present bit is within the table.
        unsafe {
            let in_slots = match self.place {
                Place::Blocks => true,
                Place::Group(id) => self.storage.groups.get_unchecked(id as usize).members.word(block) & mask == 0,
                Place::Sector { .. } => false,
            };
            if in_slots { self.column.blocks.start(block).cast() } else { core::ptr::null_mut() }
        }
    }
}
