//! A set of entity indices that is quick to join with others.

#![allow(unsafe_code)]

use super::{Level, Walk, bit, ones};
use crate::base::epochs::Stale;
use alloc::vec::Vec;
use core::cell::Cell;

/// Aligned so that it can be used as an atomic on every target.
#[derive(Clone, Default)]
#[repr(align(8))]
pub(super) struct Word(pub(super) Cell<u64>);

impl Word {
    #[inline(always)]
    pub(super) fn or(&self, mask: u64) {
        self.0.set(self.0.get() | mask);
    }

    /// Clears `mask` and tells whether the word is now zero.
    #[inline(always)]
    fn empties(&self, mask: u64) -> bool {
        let rest = self.0.get() & !mask;
        self.0.set(rest);
        rest == 0
    }
}

/// How many blocks to make room for when `blocks` are needed, so that growing is rare.
pub(crate) const fn room_for(blocks: usize) -> usize {
    blocks.next_power_of_two()
}

/// A set of indices under two summary levels. A summary bit may be set above a zero word.
#[derive(Default)]
pub struct Bits {
    pub(super) leaves: Vec<Word>,
    pub(super) middle: Vec<Word>,
    pub(super) top: Vec<Word>,
}

// SAFETY: only unsafe methods of `Marks` write through `&self`, and their callers rule out races.
unsafe impl Sync for Bits {}

impl Bits {
    /// The empty set, which has no room.
    pub(crate) const NONE: &Self = &Self { leaves: Vec::new(), middle: Vec::new(), top: Vec::new() };

    /// The word at `position` of a level; zero past its end.
    #[inline(always)]
    pub(crate) fn level(&self, level: Level, position: usize) -> u64 {
        let words = match level {
            Level::Leaf => &self.leaves,
            Level::Middle => &self.middle,
            Level::Top => &self.top,
        };
        match words.get(position) {
            Some(word) => word.0.get(),
            None => {
                core::hint::cold_path();
                0
            }
        }
    }

    /// # Safety
    /// There is room for `block`, as there is for any whose summary bit is set.
    #[inline(always)]
    pub(crate) unsafe fn word_unchecked(&self, block: usize) -> u64 {
        // SAFETY: the caller bounds `block`.
        unsafe { self.leaves.get_unchecked(block) }.0.get()
    }

    #[inline(always)]
    pub(crate) fn word(&self, block: usize) -> u64 {
        self.level(Level::Leaf, block)
    }

    #[inline(always)]
    pub(crate) fn has(&self, index: usize) -> bool {
        match self.leaves.get(index / 64) {
            Some(word) => word.0.get() & bit(index) != 0,
            None => false,
        }
    }

    /// How many blocks there is room for.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    pub(crate) fn middles(&self) -> usize {
        self.middle.len()
    }

    #[inline(always)]
    pub(crate) fn tops(&self) -> usize {
        self.top.len()
    }

    /// False only if the set is empty.
    #[inline]
    pub(crate) fn may_have_any(&self) -> bool {
        self.top.iter().any(|word| word.0.get() != 0)
    }

    pub(crate) fn count(&self) -> usize {
        self.words().map(|(_, word)| word.count_ones() as usize).sum()
    }

    /// Each non-zero word with its block number, ascending.
    #[inline]
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        let mut walk = Walk::default();
        core::iter::from_fn(move || walk.next(self.tops(), |level, position| self.level(level, position)))
            .map(|block| (block, self.word(block)))
            .filter(|&(_, word)| word != 0)
    }

    #[inline]
    pub(crate) fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.words().flat_map(|(block, word)| ones(word).map(move |bit| block * 64 + bit))
    }

    /// Whether both have the same room, and the same indices.
    pub(crate) fn has_words_of(&self, other: &Self) -> bool {
        let differences = self.leaves.iter().zip(&other.leaves).fold(0, |bits, (a, b)| bits | (a.0.get() ^ b.0.get()));
        self.blocks() == other.blocks() && differences == 0
    }

    /// Whether it has every index of these blocks.
    pub(crate) fn is_full(&self, blocks: core::ops::Range<usize>) -> bool {
        self.leaves.get(blocks).is_some_and(|all| all.iter().fold(u64::MAX, |bits, it| bits & it.0.get()) == u64::MAX)
    }

    /// The first block from `from` on whose word is not `word`. All words past the end are zero.
    #[cfg(feature = "serde")]
    pub(crate) fn next_unlike(&self, from: usize, word: u64) -> Option<usize> {
        let is_alike = |leaves: &&[Word; 16]| leaves.iter().fold(0, |bits, leaf| bits | (leaf.0.get() ^ word)) == 0;
        let rest = self.leaves.get(from..).unwrap_or_default();
        // A test per word would not vectorize, but is the quickest where the very next word differs.
        let starts_alike = rest.first().is_some_and(|leaf| leaf.0.get() == word);
        let from = from + if starts_alike { 16 * rest.as_chunks().0.iter().take_while(is_alike).count() } else { 0 };
        let unlike = self.leaves.iter().skip(from).position(|leaf| leaf.0.get() != word);
        unlike.map(|offset| from + offset).or((word != 0).then_some(self.blocks()))
    }

    /// Makes a list of the words up to [`Bits::summarized_blocks`].
    #[cfg(feature = "serde")]
    pub(crate) fn copy_words(&self, list: &mut Vec<u64>) {
        list.clear();
        list.extend(self.leaves[..self.summarized_blocks()].iter().map(|word| word.0.get()));
    }

    pub(crate) fn first(&self) -> Option<usize> {
        for top in 0..self.tops() {
            for middle in ones(self.level(Level::Top, top)).map(|bit| top * 64 + bit) {
                let mut blocks = ones(self.level(Level::Middle, middle)).map(|bit| middle * 64 + bit);
                if let Some(block) = blocks.find(|&block| self.word(block) != 0) {
                    return Some(block * 64 + self.word(block).trailing_zeros() as usize);
                }
            }
        }
        None
    }

    /// Makes room for at least `blocks` blocks.
    #[inline]
    pub(crate) fn grow(&mut self, blocks: usize) {
        if blocks > self.leaves.len() {
            self.resize(blocks);
        }
    }

    #[cold]
    fn resize(&mut self, blocks: usize) {
        for (words, unit) in [(&mut self.top, 4096), (&mut self.middle, 64), (&mut self.leaves, 1)] {
            words.reserve_exact(blocks.div_ceil(unit) - words.len());
            words.resize_with(blocks.div_ceil(unit), Word::default);
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, block: usize, mask: u64) {
        if !self.add_to_occupied(block, mask) {
            self.add_to_empty(block, mask);
        }
    }

    /// Sets `mask` in a block if that is not empty, and tells whether it did.
    #[inline(always)]
    pub(crate) fn add_to_occupied(&mut self, block: usize, mask: u64) -> bool {
        match self.leaves.get(block) {
            Some(word) if word.0.get() != 0 => {
                word.or(mask);
                true
            }
            _ => false,
        }
    }

    /// Sets `mask` in a block.
    ///
    /// # Safety
    /// There is room for the block, and the summaries above it are set.
    #[inline(always)]
    pub(crate) unsafe fn add_to_open(&mut self, block: usize, mask: u64) {
        // SAFETY: the caller bounds `block`.
        unsafe { self.leaves.get_unchecked(block) }.or(mask);
    }

    #[inline(never)]
    fn add_to_empty(&mut self, block: usize, mask: u64) {
        let (Some(leaf), Some(middle), Some(top)) =
            (self.leaves.get(block), self.middle.get(block / 64), self.top.get(block / 4096))
        else {
            return self.add_past_the_end(block, mask);
        };
        leaf.or(mask);
        middle.or(bit(block));
        top.or(bit(block / 64));
    }

    /// It is apart, so that its caller saves no registers.
    #[cold]
    #[inline(never)]
    fn add_past_the_end(&mut self, block: usize, mask: u64) {
        self.resize(room_for(block + 1));
        self.add_to_empty(block, mask);
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, index: usize) {
        self.add(index / 64, bit(index));
    }

    /// Clears `mask` in a block, and tells whether that left the block empty.
    #[inline(always)]
    pub(crate) fn subtract(&mut self, block: usize, mask: u64) -> bool {
        let emptied = self.leaves.get(block).is_some_and(|word| word.empties(mask));
        if emptied {
            self.clear_summaries(block);
        }
        emptied
    }

    #[cold]
    #[inline(never)]
    fn clear_summaries(&mut self, block: usize) {
        if self.middle[block / 64].empties(bit(block)) {
            self.top[block / 4096].empties(bit(block / 64));
        }
    }

    /// Clears `mask` and tells whether that left the block empty. If so, `subtract` must follow.
    ///
    /// # Safety
    /// There is room for the block.
    #[inline(always)]
    pub(crate) unsafe fn clear_leaf(&mut self, block: usize, mask: u64) -> bool {
        // SAFETY: the caller bounds `block`.
        unsafe { self.leaves.get_unchecked(block) }.empties(mask)
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, index: usize) -> bool {
        self.subtract(index / 64, bit(index))
    }

    /// Empties the set at a cost that follows its contents.
    pub(crate) fn clear(&mut self) {
        for (position, top) in self.top.iter().enumerate() {
            for middle in ones(top.0.take()).map(|bit| position * 64 + bit) {
                for block in ones(self.middle[middle].0.take()).map(|bit| middle * 64 + bit) {
                    self.leaves[block].0.set(0);
                }
            }
        }
    }

    /// Takes the contents of `other` and keeps at least the present room.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.grow(other.blocks());
        for (ours, theirs) in
            [(&mut self.leaves, &other.leaves), (&mut self.middle, &other.middle), (&mut self.top, &other.top)]
        {
            let (common, rest) = ours.split_at_mut(theirs.len());
            common.clone_from_slice(theirs);
            rest.fill(Word::default());
        }
    }

    /// The same where only the stale blocks can differ. `flipped` is told of each that stops or starts being empty.
    pub(crate) fn copy_stale(&mut self, other: &Self, stale: &Stale, mut flipped: impl FnMut(usize, bool)) {
        self.grow(other.blocks());
        for blocks in stale.spans(self.blocks()) {
            let ours = &self.leaves[blocks.clone()];
            let differences =
                |theirs: &[Word]| ours.iter().zip(theirs).fold(0, |bits, (a, b)| bits | (a.0.get() ^ b.0.get()));
            if other.leaves.get(blocks.clone()).map(differences) == Some(0) {
                continue;
            }
            for block in blocks {
                let word = other.leaves.get(block).map_or(0, |word| word.0.get());
                match (self.leaves[block].0.replace(word), word) {
                    (0, 1..) => self.add_to_empty(block, word),
                    (1.., 0) => self.clear_summaries(block),
                    _ => continue,
                }
                flipped(block, word != 0);
            }
        }
    }

    /// The number of blocks up to the last non-empty one.
    pub(crate) fn used_blocks(&self) -> usize {
        self.leaves.iter().rposition(|word| word.0.get() != 0).map_or(0, |last| last + 1)
    }

    /// The same, from the summaries: at least that number, and quick to find.
    pub(crate) fn summarized_blocks(&self) -> usize {
        let Some(top) = self.top.iter().rposition(|word| word.0.get() != 0) else { return 0 };
        let middle = top * 64 + self.top[top].0.get().ilog2() as usize;
        middle * 64 + 64 - self.middle[middle].0.get().leading_zeros() as usize
    }

    /// Drops everything from block `blocks` on, and frees the room.
    pub(crate) fn truncate(&mut self, blocks: usize) {
        let mut kept = Self::default();
        kept.grow(blocks.min(self.blocks()));
        self.words().take_while(|&(block, _)| block < blocks).for_each(|(block, word)| kept.add(block, word));
        *self = kept;
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.leaves.capacity() + self.middle.capacity() + self.top.capacity()) * size_of::<Word>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPREAD: [usize; 6] = [0, 63, 64, 4095, 4096, 262_144];

    fn spread() -> Bits {
        let mut bits = Bits::default();
        SPREAD.iter().rev().for_each(|&index| bits.insert(index));
        bits
    }

    #[test]
    fn indices_ascend_across_all_levels() {
        assert!(spread().indices().eq(SPREAD));
    }

    #[test]
    fn removing_the_last_index_clears_the_summaries() {
        let mut bits = spread();
        SPREAD.iter().for_each(|&index| _ = bits.remove(index));
        assert!(!bits.may_have_any());
    }

    #[test]
    fn a_copy_of_a_smaller_set_leaves_nothing_behind() {
        let (mut bits, mut small) = (spread(), Bits::default());
        small.insert(7);
        bits.copy_from(&small);
        assert!(bits.indices().eq([7]));
    }

    #[test]
    fn truncating_keeps_the_lower_blocks() {
        let mut bits = spread();
        bits.truncate(2);
        assert!(bits.indices().eq([0, 63, 64]));
    }
}
