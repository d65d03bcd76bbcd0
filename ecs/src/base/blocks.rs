//! Room for 64 values per block of indices, allocated on demand.

#![allow(unsafe_code)]

use super::bits::room_for;
use super::buffer::Buffer;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::ops::Range;
use core::ptr::null_mut;

/// Blocks are cut from slabs, so that neighbours are adjacent. Each slab doubles the room until it has
/// this size, and adds an eighth once that is more.
const MAX_SLAB_BYTES: usize = 256 * 1024;

/// A table of blocks. It does not know which slots hold values, and drops none.
pub(crate) struct Blocks {
    /// The memory of each block, or null.
    table: Vec<*mut u8>,
    spare: Vec<*mut u8>,
    slabs: Vec<Buffer>,
    /// Blocks in all slabs.
    capacity: usize,
    value: Layout,
}

// SAFETY: the pointers lead into `slabs`, which this value owns.
unsafe impl Send for Blocks {}
// SAFETY: as above; `&self` methods only hand out addresses.
unsafe impl Sync for Blocks {}

impl Blocks {
    pub(crate) fn new(value: Layout) -> Self {
        Self { table: Vec::new(), spare: Vec::new(), slabs: Vec::new(), capacity: 0, value }
    }

    /// # Safety
    /// `block` is within the table: [`Blocks::grow`] or [`Blocks::obtain`] covered it.
    #[inline(always)]
    pub(crate) unsafe fn start(&self, block: usize) -> *mut u8 {
        // SAFETY: the caller bounds `block`.
        unsafe { *self.table.get_unchecked(block) }
    }

    /// # Safety
    /// The block of `index` has memory, and `size` is the size of a value.
    #[inline(always)]
    pub(crate) unsafe fn slot(&self, index: usize, size: usize) -> *mut u8 {
        // SAFETY: a block with memory is in the table and has room for 64 values.
        unsafe {
            let slot = self.start(index / 64).add(index % 64 * size);
            // Spares an `Option<&T>` a second test.
            core::hint::assert_unchecked(!slot.is_null());
            slot
        }
    }

    /// Asks the processor to fetch a block of small values. Of large ones, a loop may well use little.
    #[inline(always)]
    pub(crate) fn prefetch(&self, _block: usize) {
        #[cfg(target_arch = "x86_64")]
        if let (Some(start), lines @ ..=16) =
            (self.table.get(_block).filter(|start| !start.is_null()), self.value.size())
        {
            use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            // SAFETY: every x86-64 has the instruction, which accesses no memory.
            (0..lines).for_each(|line| unsafe { _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(line * 64).cast()) });
        }
    }

    /// Whether these blocks have memory, each right after that of the one before.
    pub(crate) fn are_adjacent(&self, blocks: Range<usize>) -> bool {
        let Some(starts @ [first, rest @ ..]) = self.table.get(blocks) else { return false };
        let gaps = starts.iter().zip(rest).map(|(one, next)| next.addr().wrapping_sub(one.addr()));
        !first.is_null() && gaps.fold(0, |bits, gap| bits | (gap ^ (self.value.size() * 64))) == 0
    }

    /// How many blocks its slab holds from `start` on, at least one. Slabs can be neighbours in memory, so
    /// addresses alone do not say how far a pointer may reach.
    pub(crate) fn left_in_slab(&self, start: *const u8) -> usize {
        let left = |slab: &Buffer| slab.bytes().checked_sub(start.addr().checked_sub(slab.start().addr())?);
        let bytes = self.slabs.iter().rev().filter_map(left).find(|&bytes| bytes != 0);
        bytes.map_or(1, |bytes| bytes / (self.value.size() * 64))
    }

    pub(crate) fn grow(&mut self, blocks: usize) {
        if blocks > self.table.len() {
            self.table.resize(blocks, null_mut());
        }
    }

    /// The memory of a block, which gets some if it has none.
    #[inline(always)]
    pub(crate) fn obtain(&mut self, block: usize) -> *mut u8 {
        match self.table.get(block) {
            Some(&start) if !start.is_null() => start,
            _ => self.assign(block),
        }
    }

    #[inline]
    fn assign(&mut self, block: usize) -> *mut u8 {
        if block >= self.table.len() || self.spare.is_empty() {
            self.make_room(block);
        }
        self.table[block] = self.spare.pop().expect("there is a spare block now");
        self.table[block]
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, block: usize) {
        if block >= self.table.len() {
            self.grow(room_for(block + 1));
        }
        if self.spare.is_empty() {
            let most = MAX_SLAB_BYTES / (self.value.size().max(16) * 64);
            self.add_slab(self.capacity.min(most).max(self.capacity / 8).max(1));
        }
    }

    /// Puts `blocks` that are about to be used in one slab, if that is more than doubling would give.
    pub(crate) fn expect(&mut self, blocks: usize) {
        if blocks > self.capacity {
            self.reserve(blocks);
        }
    }

    /// Whether it has any memory for values.
    pub(crate) fn has_room(&self) -> bool {
        self.capacity != 0
    }

    fn add_slab(&mut self, blocks: usize) {
        let slab = Buffer::new(self.value, blocks.saturating_mul(64));
        let stride = self.value.size() * 64;
        self.spare.extend((0..blocks).rev().map(|block| slab.start().wrapping_add(block * stride)));
        self.slabs.push(slab);
        self.capacity += blocks;
    }

    /// Makes sure that `blocks` more blocks can get memory without an allocation.
    pub(crate) fn reserve(&mut self, blocks: usize) {
        if blocks > self.spare.len() {
            self.add_slab(blocks - self.spare.len());
        }
    }

    /// Takes back the memory of a block that holds no value.
    #[inline(never)]
    pub(crate) fn release(&mut self, block: usize) {
        if let Some(start) = self.table.get_mut(block).filter(|start| !start.is_null()) {
            self.spare.push(core::mem::replace(start, null_mut()));
        }
    }

    /// Moves the blocks of `used`, which have memory, into one exact slab and frees the rest.
    pub(crate) fn shrink_to(&mut self, table_len: usize, used: impl Iterator<Item = usize> + Clone) {
        let mut kept = Self::new(self.value);
        kept.grow(table_len);
        kept.reserve(used.clone().count());
        for block in used {
            let from = self.table[block];
            assert!(!from.is_null(), "a used block has memory");
            // SAFETY: both blocks have room for 64 values, in different slabs.
            unsafe { core::ptr::copy_nonoverlapping(from, kept.obtain(block), self.value.size() * 64) }
        }
        kept.spare.shrink_to_fit();
        *self = kept;
    }

    pub(crate) fn bytes(&self) -> usize {
        let pointers = (self.table.capacity() + self.spare.capacity()) * size_of::<*mut u8>();
        pointers + self.slabs.iter().map(|slab| size_of::<Buffer>() + slab.bytes()).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_reaches_to_the_end_of_its_own_slab() {
        let mut blocks = Blocks::new(Layout::new::<[u32; 3]>());
        let starts: Vec<*mut u8> = (0..9).map(|block| blocks.obtain(block)).collect();
        let left: Vec<usize> = starts.into_iter().map(|start| blocks.left_in_slab(start)).collect();
        assert_eq!(left, [1, 1, 2, 1, 4, 3, 2, 1, 8]);
    }
}
