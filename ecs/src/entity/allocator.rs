//! Hands out indices in blocks of 64 per kind, a kind being the component set of a spawn.
//!
//! The next index is always the lowest free one in the kind's blocks, or the first of the lowest
//! empty block. So the free mask and the kind of each block decide all future ids.
//! Only the blocks of the partition count for this; the others are on no list.

use super::Partition;
use crate::base::bits::{Bits, OneBit, bit, lowest};
use crate::base::epochs::Stale;
use alloc::vec::Vec;

/// Indices stay below `2^32 - 64`, which leaves the highest values free to act as markers.
pub(crate) const MAX_BLOCKS: usize = (1 << 26) - 1;
const NO_BLOCK: usize = usize::MAX;
const RECENT: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) free: u64,
    /// Position in `kinds`; meaningless while the whole block is free.
    pub(crate) kind: u32,
}

impl Block {
    const EMPTY: Self = Self { free: u64::MAX, kind: 0 };
}

#[derive(Default)]
pub(crate) struct Kind {
    key: u64,
    /// Ascending component ids.
    pub(crate) components: Vec<usize>,
    /// Its blocks that have a free index.
    open: Bits,
    /// The lowest of `open`.
    current: usize,
}

impl Kind {
    #[inline(always)]
    fn close(&mut self, block: usize) {
        // Read before the removal, so that the next spawn does not wait for that store.
        let near = self.open.word(block / 64) & !bit(block);
        self.open.remove(block);
        if self.current == block {
            self.current = if near == 0 { self.first_open() } else { block / 64 * 64 + lowest(near) };
        }
    }

    #[cold]
    fn first_open(&self) -> usize {
        self.open.first().unwrap_or(NO_BLOCK)
    }
}

#[derive(Default)]
pub(crate) struct Allocator {
    pub(crate) blocks: Vec<Block>,
    pub(crate) kinds: Vec<Kind>,
    partition: Partition,
    empty: Bits,
    recent: Recent,
}

/// The key and position of some kinds, each at the low bits of its key.
#[derive(Clone, Copy)]
struct Recent([(u64, usize); RECENT]);

impl Default for Recent {
    /// Keys that do not belong in their places, and so match nothing.
    fn default() -> Self {
        Self(core::array::from_fn(|place| (place as u64 + 1, 0)))
    }
}

impl Allocator {
    /// The key of a component set, whatever the order of its members.
    pub(crate) const fn key(components: &[usize]) -> u64 {
        let (mut key, mut at) = (0u64, 0);
        while at < components.len() {
            let mut mixed = (components[at] as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
            key = key.wrapping_add(mixed ^ (mixed >> 32));
            at += 1;
        }
        key
    }

    /// The position of the kind with these components, whose key is `key`.
    #[inline(always)]
    pub(crate) fn kind(&mut self, key: u64, components: &[usize]) -> usize {
        let (known, position) = self.recent.0[key as usize % RECENT];
        if known == key { position } else { self.find_kind(key, components) }
    }

    #[cold]
    fn find_kind(&mut self, key: u64, components: &[usize]) -> usize {
        let position = self.kinds.iter().position(|kind| kind.key == key).unwrap_or_else(|| {
            let mut components = components.to_vec();
            components.sort_unstable();
            self.kinds.push(Kind { key, components, open: Bits::default(), current: NO_BLOCK });
            self.kinds.len() - 1
        });
        self.recent.0[key as usize % RECENT] = (key, position);
        position
    }

    /// The block that the kind's next index comes from, and its free indices. Claim at least one.
    #[inline(always)]
    pub(crate) fn vacancies(&mut self, kind: usize) -> (usize, u64) {
        let block = self.kinds[kind].current;
        match self.blocks.get(block) {
            Some(state) => (block, state.free),
            None => self.open_block(kind),
        }
    }

    #[cold]
    fn open_block(&mut self, kind: usize) -> (usize, u64) {
        let block = self.empty.first().unwrap_or(self.blocks.len().max(self.partition.start));
        if block >= self.partition.end {
            return self.share_block();
        }
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, Block::EMPTY);
        }
        self.assign(block, kind);
        (block, u64::MAX)
    }

    /// With no empty block left, a spawn goes to the lowest block of another kind that has room.
    #[cold]
    fn share_block(&self) -> (usize, u64) {
        let block = self.kinds.iter().map(|kind| kind.current).min().unwrap_or(NO_BLOCK);
        let indices = self.partition.indices();
        assert!(block != NO_BLOCK, "the world is out of entity indices: all in its id partition {indices:?} are taken");
        (block, self.blocks[block].free)
    }

    fn assign(&mut self, empty_block: usize, kind: usize) {
        self.empty.remove(empty_block);
        self.blocks[empty_block].kind = kind as u32;
        self.reopen(empty_block);
    }

    /// Takes the indices of `mask`, which [`Allocator::vacancies`] offered.
    #[inline(always)]
    pub(crate) fn claim(&mut self, block: usize, mask: u64) {
        let state = &mut self.blocks[block];
        state.free &= !mask;
        if state.free == 0 {
            self.close(block);
        }
    }

    /// Takes the kind's next index, and gives its block and its bit. What needs only the block can
    /// then start without waiting for the search of the bit.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, kind: usize) -> (usize, OneBit) {
        let block = self.kinds[kind].current;
        match self.blocks.get_mut(block).and_then(|it| OneBit::take_unless_last(&mut it.free)) {
            Some(slot) => (block, slot),
            None => {
                core::hint::cold_path();
                self.allocate_first_or_last(kind)
            }
        }
    }

    #[inline(never)]
    fn allocate_first_or_last(&mut self, kind: usize) -> (usize, OneBit) {
        let block = self.kinds[kind].current;
        if let Some(state) = self.blocks.get_mut(block) {
            // The kind is known here, so the next spawn does not wait for it to be read from the block.
            let last = OneBit::take_lowest(&mut state.free);
            self.kinds[kind].close(block);
            return (block, last);
        }
        let (block, mut free) = self.open_block(kind);
        let first = OneBit::take_lowest(&mut free);
        self.claim(block, first.mask());
        (block, first)
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, index: usize) {
        let block = index / 64;
        let state = &mut self.blocks[block];
        let was_full = state.free == 0;
        state.free |= bit(index);
        if was_full {
            core::hint::cold_path();
            self.reopen(block);
        } else if state.free == u64::MAX {
            self.give_up(block);
        }
    }

    #[cold]
    fn give_up(&mut self, block: usize) {
        self.close(block);
        self.list_as_empty(block);
    }

    fn list_as_empty(&mut self, block: usize) {
        if self.partition.has(block) {
            self.empty.insert(block);
        }
    }

    /// Takes one particular index, which is free. A block that was empty goes to `kind`.
    pub(crate) fn claim_index(&mut self, index: usize, kind: usize) {
        let block = index / 64;
        while self.blocks.len() <= block {
            self.push_block(Block::EMPTY);
        }
        if self.blocks[block].free == u64::MAX {
            self.assign(block, kind);
        }
        self.claim(block, bit(index));
    }

    #[inline]
    fn reopen(&mut self, block: usize) {
        if self.partition.has(block) {
            let kind = &mut self.kinds[self.blocks[block].kind as usize];
            kind.open.insert(block);
            kind.current = kind.current.min(block);
        }
    }

    #[inline]
    fn close(&mut self, block: usize) {
        self.kinds[self.blocks[block].kind as usize].close(block);
    }

    /// Appends a block in a given state, whose kind must exist unless the block is all free.
    pub(crate) fn push_block(&mut self, state: Block) {
        let block = self.blocks.len();
        self.blocks.push(state);
        match state.free {
            0 => {}
            u64::MAX => self.list_as_empty(block),
            _ => self.reopen(block),
        }
    }

    /// The number of blocks up to the last that is not all free.
    pub(crate) fn used_blocks(&self) -> usize {
        self.blocks.iter().rposition(|block| block.free != u64::MAX).map_or(0, |last| last + 1)
    }

    pub(crate) fn partition(&self) -> Partition {
        self.partition
    }

    pub(crate) fn set_partition(&mut self, partition: Partition) {
        self.partition = partition;
        self.relist(self.blocks.len());
    }

    /// Forgets the empty blocks at the end.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.relist(self.used_blocks());
    }

    /// Keeps the first `used` blocks, and lists anew which are open or empty.
    fn relist(&mut self, used: usize) {
        let blocks = core::mem::replace(&mut self.blocks, Vec::with_capacity(used));
        self.empty = Bits::default();
        for kind in &mut self.kinds {
            (kind.open, kind.current) = (Bits::default(), NO_BLOCK);
        }
        blocks[..used].iter().for_each(|&block| self.push_block(block));
    }

    pub(crate) fn copy_from(&mut self, other: &Self, stale: &Stale) {
        stale.copy(&mut self.blocks, &other.blocks, 1);
        self.empty.copy_from(&other.empty);
        (self.partition, self.recent) = (other.partition, other.recent);
        self.kinds.resize_with(other.kinds.len(), Kind::default);
        for (ours, theirs) in self.kinds.iter_mut().zip(&other.kinds) {
            (ours.key, ours.current) = (theirs.key, theirs.current);
            ours.components.clone_from(&theirs.components);
            ours.open.copy_from(&theirs.open);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let kinds: usize = self.kinds.iter().map(|kind| size_of::<Kind>() + kind.open.bytes()).sum();
        self.blocks.capacity() * size_of::<Block>() + self.empty.bytes() + kinds
    }
}
