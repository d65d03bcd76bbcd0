//! Room for 64 values per block of indices, allocated on demand.

#![allow(unsafe_code)]

use super::bits::{Bits, ones, room_for};
use super::buffer::{Buffer, HAS_HUGE_PAGES, HUGE_PAGE, copy_value};
use super::shelves::Shelves;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::ops::Range;
use core::ptr::null_mut;

/// Blocks are cut from slabs, so that neighbours are adjacent. Each slab doubles the room until it has
/// this size, and adds an eighth once that is more. Once the room is two huge pages, a slab is one or more.
const MAX_SLAB_BYTES: usize = 256 * 1024;

/// Blocks of values up to this size are never thin. A masked loop relies on that.
pub(crate) const SMALL: usize = 8;
/// From this size on, a new block begins thin. For less, that is not worth a slower insertion, and only shrinking thins.
pub(crate) const LARGE: usize = 32;
/// A block with more values is not thin. Its slots would seldom fall between those of others.
const MOST_THIN: u32 = 8;

/// A table of blocks. It does not know which slots hold values, and drops none.
///
/// A block is *whole*, with memory for all its slots, or [thin](super::shelves).
/// Either way, all 64 addresses from its start on are within one allocation.
pub(crate) struct Blocks {
    /// The memory of each block, or null.
    table: Vec<*mut u8>,
    spare: Vec<*mut u8>,
    slabs: Vec<Buffer>,
    /// Blocks in all slabs.
    capacity: usize,
    /// How many of the next blocks are to be whole, since their memory was asked for.
    reserved: usize,
    shelves: Shelves,
    may_be_thin: bool,
    value: Layout,
}

// SAFETY: the pointers lead into `slabs` and `shelves`, which this value owns.
unsafe impl Send for Blocks {}
// SAFETY: as above; `&self` methods only hand out addresses.
unsafe impl Sync for Blocks {}

/// The same four cache lines in each block of a table.
#[derive(Clone, Copy)]
pub(crate) struct Stripe<'w> {
    table: &'w [*mut u8],
    offset: usize,
}

// SAFETY: it only reads the addresses, and follows none.
unsafe impl Sync for Stripe<'_> {}

impl PartialEq for Stripe<'_> {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.table, other.table) && self.offset == other.offset
    }
}

impl Stripe<'_> {
    pub(crate) const NONE: Self = Self { table: &[], offset: 0 };

    /// Asks the processor to fetch it into the second cache.
    #[inline(always)]
    pub(crate) fn prefetch(self, _block: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(start) = self.table.get(_block).filter(|start| !start.is_null()) {
            use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            let start = start.wrapping_add(self.offset);
            // SAFETY: every x86-64 has the instruction, which accesses no memory.
            (0..4).for_each(|line| unsafe { _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(line * 64).cast()) });
        }
    }
}

impl Blocks {
    pub(crate) fn new(value: Layout, may_be_thin: bool) -> Self {
        let (table, spare, slabs, shelves) = Default::default();
        Self { table, spare, slabs, capacity: 0, reserved: 0, shelves, may_be_thin, value }
    }

    /// # Safety
    /// `block` is within the table: it has memory, or [`Blocks::grow`] covered it.
    #[inline(always)]
    pub(crate) unsafe fn start(&self, block: usize) -> *mut u8 {
        // SAFETY: the caller bounds `block`.
        unsafe { *self.table.get_unchecked(block) }
    }

    /// # Safety
    /// The slot of `index` has memory, and `size` is the size of a value.
    #[inline(always)]
    pub(crate) unsafe fn slot(&self, index: usize, size: usize) -> *mut u8 {
        // SAFETY: a block with memory is in the table, and its 64 addresses are within one allocation.
        unsafe {
            let slot = self.start(index / 64).add(index % 64 * size);
            // Spares an `Option<&T>` a second test.
            core::hint::assert_unchecked(!slot.is_null());
            slot
        }
    }

    /// The stripes that are worth fetching for a loop with so many matches in a block: all or none. Of large values, a
    /// loop may well use little.
    #[inline(always)]
    pub(crate) fn stripes(&self, matches: usize) -> impl Iterator<Item = Stripe<'_>> {
        let lines = self.value.size();
        let lines = if lines <= 16 && lines <= 2 * matches { lines } else { 0 };
        (0..lines).step_by(4).map(|line| Stripe { table: &self.table, offset: line * 64 })
    }

    /// Asks the processor to fetch a block of small values.
    #[inline(always)]
    pub(crate) fn prefetch(&self, block: usize) {
        self.stripes(64).for_each(|stripe| stripe.prefetch(block));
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

    #[inline(always)]
    pub(crate) fn is_thin(&self, block: usize) -> bool {
        self.shelves.lacks(block) != 0
    }

    /// The start of a block, if it has memory for these slots.
    #[inline(always)]
    pub(crate) fn ready(&self, block: usize, slots: u64) -> Option<*mut u8> {
        self.table.get(block).copied().filter(|start| !start.is_null() && self.shelves.lacks(block) & slots == 0)
    }

    /// The start of a block, which becomes whole. The values of a thin one move.
    #[inline(always)]
    pub(crate) fn obtain(&mut self, block: usize) -> *mut u8 {
        match self.ready(block, u64::MAX) {
            Some(start) => start,
            None => self.assign(block),
        }
    }

    /// The start of a block, which gets memory for `slots` at least. Unless it had that, its values may move, and
    /// only the slots that are `held` keep their bytes.
    #[inline(always)]
    pub(crate) fn obtain_slots(&mut self, block: usize, slots: u64, held: &Bits) -> *mut u8 {
        match self.ready(block, slots) {
            Some(start) => start,
            None => self.assign_slots(block, slots, held),
        }
    }

    /// Whether a block that gets these slots beside those that are `held` would be thin.
    #[inline]
    pub(crate) fn would_be_thin(&self, block: usize, slots: u64, held: &Bits) -> bool {
        // A first block costs less than a shelf, and one after a crowded block is likely to fill up too.
        let begins_thin = || {
            let is_new = self.value.size() >= LARGE && self.ready(block, 0).is_none();
            is_new && self.has_room() && self.reserved == 0 && held.word(block.wrapping_sub(1)).count_ones() < 32
        };
        self.may_be_thin
            && (self.is_thin(block) || begins_thin())
            && (held.word(block) | slots).count_ones() <= MOST_THIN
    }

    #[inline(never)]
    fn assign_slots(&mut self, block: usize, slots: u64, held: &Bits) -> *mut u8 {
        if !self.would_be_thin(block, slots, held) {
            return self.assign(block);
        }
        let kept = held.word(block) & self.thin_slots(block);
        if !self.shelves.adjust(block, kept | slots) {
            self.cover(block);
            let start = self.shelves.seat(block, kept | slots, self.value);
            // SAFETY: the block owned these slots at its old start, and owns them at the new one, which shares none.
            unsafe { self.copy_slots(self.table[block], start, kept) };
            self.table[block] = start;
        }
        self.table[block]
    }

    /// The slots that a block owns if it is thin, and otherwise none.
    #[inline]
    fn thin_slots(&self, block: usize) -> u64 {
        match self.shelves.lacks(block) {
            0 => 0,
            lacks => !lacks,
        }
    }

    /// # Safety
    /// Both starts have memory for these slots, in different places.
    unsafe fn copy_slots(&self, from: *const u8, to: *mut u8, slots: u64) {
        let size = self.value.size();
        // SAFETY: the caller vouches for each slot.
        ones(slots).for_each(|slot| unsafe { copy_value(from.add(slot * size), to.add(slot * size), size) });
    }

    /// Makes a block whole that is not.
    #[inline]
    fn assign(&mut self, block: usize) -> *mut u8 {
        if block >= self.table.len() || self.spare.is_empty() {
            self.make_room(block);
        }
        let start = self.spare.pop().expect("there is a spare block now");
        if self.is_thin(block) {
            // SAFETY: the block owns these slots on a shelf, and a spare one is in a slab.
            unsafe { self.copy_slots(self.table[block], start, self.thin_slots(block)) };
            self.shelves.unseat(block);
        }
        self.reserved = self.reserved.saturating_sub(1);
        self.table[block] = start;
        start
    }

    fn cover(&mut self, block: usize) {
        if block >= self.table.len() {
            self.grow(room_for(block + 1));
        }
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, block: usize) {
        self.cover(block);
        if self.spare.is_empty() {
            let most = MAX_SLAB_BYTES / (self.value.size().max(16) * 64);
            let huge = HUGE_PAGE.div_ceil(self.value.size().max(1) * 64);
            let least = if HAS_HUGE_PAGES && self.value.size() > 0 && self.capacity >= 2 * huge { huge } else { 1 };
            self.add_slab(self.capacity.min(most).max(self.capacity / 8).max(least));
        }
    }

    /// Puts `blocks` that are about to be used in one slab, if that is more than doubling would give.
    pub(crate) fn expect(&mut self, blocks: usize) {
        if blocks > self.capacity {
            self.add_spares(blocks);
        }
    }

    /// Whether it has any memory for values.
    pub(crate) fn has_room(&self) -> bool {
        self.capacity != 0 || self.has_shelves()
    }

    /// Whether some block may be thin.
    pub(crate) fn has_shelves(&self) -> bool {
        !self.shelves.is_unused()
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
        self.add_spares(blocks);
        self.reserved = self.reserved.max(blocks);
    }

    fn add_spares(&mut self, blocks: usize) {
        if blocks > self.spare.len() {
            self.add_slab(blocks - self.spare.len());
        }
    }

    /// Takes back the memory of a block that holds no value, in a table without thin ones.
    #[inline(never)]
    pub(crate) fn release(&mut self, block: usize) {
        assert!(!self.may_be_thin);
        if let Some(start) = self.table.get_mut(block).filter(|start| !start.is_null()) {
            self.spare.push(core::mem::replace(start, null_mut()));
        }
    }

    /// Moves the blocks of `used`, each with its slots that have values, into as little memory as they need.
    pub(crate) fn shrink_to(&mut self, table_len: usize, used: impl Iterator<Item = (usize, u64)> + Clone) {
        let is_thin = |slots: u64| self.may_be_thin && slots.count_ones() <= MOST_THIN;
        // Two blocks take no more than a shelf.
        let has_thin = used.clone().filter(|&(_, slots)| is_thin(slots)).nth(2).is_some();
        let mut kept = Self::new(self.value, self.may_be_thin);
        kept.grow(table_len);
        kept.add_spares(used.clone().filter(|&(_, slots)| !(has_thin && is_thin(slots))).count());
        for (block, slots) in used {
            let from = self.ready(block, slots).expect("a value has memory");
            let is_thin = has_thin && is_thin(slots);
            let to = if is_thin { kept.shelves.seat(block, slots, self.value) } else { kept.assign(block) };
            kept.table[block] = to;
            // SAFETY: the two tables share no memory. Both have it for these slots, and for all 64 unless one is thin.
            unsafe {
                if is_thin || self.is_thin(block) {
                    self.copy_slots(from, to, slots);
                } else {
                    to.copy_from_nonoverlapping(from, self.value.size() * 64);
                }
            }
        }
        kept.spare.shrink_to_fit();
        *self = kept;
    }

    pub(crate) fn bytes(&self) -> usize {
        let pointers = (self.table.capacity() + self.spare.capacity()) * size_of::<*mut u8>();
        pointers
            + self.shelves.bytes()
            + self.slabs.iter().map(|slab| size_of::<Buffer>() + slab.bytes()).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_reaches_to_the_end_of_its_own_slab() {
        let mut blocks = Blocks::new(Layout::new::<[u32; 3]>(), false);
        let starts: Vec<*mut u8> = (0..9).map(|block| blocks.obtain(block)).collect();
        let left: Vec<usize> = starts.into_iter().map(|start| blocks.left_in_slab(start)).collect();
        assert_eq!(left, [1, 1, 2, 1, 4, 3, 2, 1, 8]);
    }

    #[test]
    fn thin_blocks_keep_their_values_and_reuse_their_memory() {
        type Value = [usize; 8];
        const INDICES: usize = 64 * 200;
        let (mut blocks, mut held) = (Blocks::new(Layout::new::<Value>(), true), Bits::default());
        let (mut living, mut seed) = (alloc::collections::VecDeque::new(), 1_u64);
        for step in 0..40_000 {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let index = (seed >> 33) as usize % INDICES;
            if !held.has(index) {
                let start = blocks.obtain_slots(index / 64, 1 << (index % 64), &held);
                // SAFETY: the slot has just got memory.
                unsafe { start.cast::<Value>().add(index % 64).write([index; 8]) };
                held.insert(index);
                living.push_back(index);
            }
            if living.len() > INDICES / 50 {
                let oldest = living.pop_front().unwrap();
                // SAFETY: it is held, and was written.
                assert_eq!(unsafe { blocks.slot(oldest, size_of::<Value>()).cast::<Value>().read() }, [oldest; 8]);
                held.remove(oldest);
            }
            if step == 1_000 {
                blocks.shrink_to(200, held.words());
            }
        }
        let whole = INDICES * size_of::<Value>();
        assert!(blocks.bytes() < whole / 8, "{} bytes, of {whole} for whole blocks", blocks.bytes());
    }
}
