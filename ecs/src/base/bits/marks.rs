//! The sets that record changes, which are filled and emptied every tick.

#![allow(unsafe_code)]

use super::set::Word;
use super::{Bits, Level, Walk, bit, lowest, ones, room_for};
use core::cell::Cell;

/// A set of indices in which a leaf counts only while its summary bit is set.
///
/// So emptying it touches the summaries alone, and the first mark in a block overwrites the leaf
/// without waiting to read it. A mark also sets its whole top word, which later ones then need not
/// store: the fewer stores a write makes, the more cache misses of scattered writes overlap.
#[derive(Default)]
pub struct Marks(Bits);

impl Marks {
    /// As [`Bits::level`].
    #[inline(always)]
    pub(crate) fn level(&self, level: Level, position: usize) -> u64 {
        match level {
            Level::Leaf if self.0.level(Level::Middle, position / 64) & bit(position) == 0 => 0,
            _ => self.0.level(level, position),
        }
    }

    /// The set as it is stored, whose leaves count only below a summary bit.
    #[inline(always)]
    pub(crate) fn summarized(&self) -> &Bits {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn word(&self, block: usize) -> u64 {
        self.level(Level::Leaf, block)
    }

    #[inline(always)]
    pub(crate) fn has(&self, index: usize) -> bool {
        self.word(index / 64) & bit(index) != 0
    }

    /// False only if the set is empty.
    #[inline]
    pub(crate) fn may_have_any(&self) -> bool {
        self.0.may_have_any()
    }

    #[inline]
    pub(crate) fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.indices()
    }

    /// Each page of 64 blocks that may have a mark, with a bit for each block that has.
    #[inline]
    pub(crate) fn pages(&self) -> impl Iterator<Item = (usize, u64)> {
        let pages = (0..self.0.tops()).flat_map(|top| ones(self.0.top[top].0.get()).map(move |bit| top * 64 + bit));
        pages.map_while(|page| {
            // A loop that hands out a `Mut` starts every block that it visits.
            let (started, leaves) = (self.0.middle.get(page)?.0.get(), &self.0.leaves[page * 64..]);
            let marked = match started.count_ones() {
                ..16 => ones(started).fold(0, |bits, at| bits | u64::from(leaves[at].0.get() != 0) << at),
                _ => started & non_zero(&leaves[..leaves.len().min(64)]),
            };
            Some((page, marked))
        })
    }

    /// How many blocks there is room for.
    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.0.blocks()
    }

    /// Makes room for at least `blocks` blocks.
    #[inline]
    pub(crate) fn grow(&mut self, blocks: usize) {
        self.0.grow(blocks);
    }

    /// Adds `mask` to a block, and gives the block's word, to which more bits may be added until the set is emptied.
    /// Without room for the block it does nothing, so a set that nobody reads has no room and costs one test.
    ///
    /// # Safety
    /// No other thread uses the set meanwhile, or while the result is in use.
    #[inline(always)]
    pub(crate) unsafe fn mark(&self, block: usize, mask: u64) -> Option<&Cell<u64>> {
        let leaf = self.0.leaves.get(block)?;
        // SAFETY: the summaries cover every leaf.
        let (middle, top) =
            unsafe { (self.0.middle.get_unchecked(block / 64), self.0.top.get_unchecked(block / 4096)) };
        let started = middle.0.get() | bit(block);
        if started == middle.0.get() {
            leaf.or(mask);
        } else {
            middle.0.set(started);
            leaf.0.set(mask);
            if top.0.get() != u64::MAX {
                core::hint::cold_path();
                top.0.set(u64::MAX);
            }
        }
        Some(&leaf.0)
    }

    /// What [`Marks::mark`] gave for the block. Bits that are added to it count only if that was called.
    ///
    /// # Safety
    /// No other thread uses the set while the result is in use.
    #[inline(always)]
    pub(crate) unsafe fn marked_word(&self, block: usize) -> Option<&Cell<u64>> {
        self.0.leaves.get(block).map(|leaf| &leaf.0)
    }

    /// [`Marks::mark`] with the set to itself.
    #[inline(always)]
    pub(crate) fn add(&mut self, block: usize, mask: u64) {
        // SAFETY: `&mut self` excludes other threads.
        unsafe { self.mark(block, mask) };
    }

    /// [`Marks::mark`] for several threads at once.
    ///
    /// # Safety
    /// Every concurrent use of the set is a call of this method.
    #[cfg(feature = "parallel")]
    pub(crate) unsafe fn mark_shared(&self, block: usize, mask: u64) {
        use crate::base::lock::SpinLock;
        use core::sync::atomic::AtomicU64;
        use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

        /// Has cache lines of its own.
        #[repr(align(128))]
        struct Stripe(SpinLock<()>);
        /// A middle word is written, and its leaves are started, only under the lock that its address picks.
        static STRIPES: [Stripe; 128] = [const { Stripe(SpinLock::new(())) }; _];

        // SAFETY: `Word` is aligned for an atomic, and all concurrent accesses are atomic.
        let atomic = |word: &Word| unsafe { AtomicU64::from_ptr(word.0.as_ptr()) };
        let or = |word: &AtomicU64, mask: u64| {
            if word.load(Relaxed) & mask != mask {
                word.fetch_or(mask, Relaxed);
            }
        };
        let Some(leaf) = self.0.leaves.get(block).map(atomic) else { return };
        let middle = atomic(&self.0.middle[block / 64]);
        let start = |_turn| {
            let before = middle.load(Relaxed);
            let is_first = before & bit(block) == 0;
            if is_first {
                leaf.store(mask, Relaxed);
                middle.store(before | bit(block), Release);
                or(atomic(&self.0.top[block / 4096]), bit(block / 64));
            }
            is_first
        };
        // Squared, so that threads which advance at a fixed distance do not keep meeting.
        let key = (middle.as_ptr().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let lock = &STRIPES[(key.wrapping_mul(key) >> 57) as usize].0;
        if middle.load(Acquire) & bit(block) != 0 || !start(lock.lock()) {
            or(leaf, mask);
        }
    }

    pub(crate) fn insert(&mut self, index: usize) {
        self.grow(room_for(index / 64 + 1));
        self.add(index / 64, bit(index));
    }

    /// Clears the top bits above empty middle words, so that walks skip those.
    #[inline]
    pub(crate) fn sharpen(&mut self) {
        for (top, middles) in self.0.top.iter().zip(self.0.middle.chunks(64)) {
            if top.0.get() == u64::MAX {
                top.0.set(non_zero(middles));
            }
        }
    }

    pub(crate) fn union(&mut self, other: &Self) {
        self.grow(other.blocks());
        for (position, top) in other.0.top.iter().enumerate().filter(|(_, top)| top.0.get() != 0) {
            self.0.top[position].or(top.0.get());
            for middle in ones(top.0.get()).map(|bit| position * 64 + bit).take_while(|&at| at < other.0.middles()) {
                let theirs = other.0.middle[middle].0.get();
                let ours = self.0.middle[middle].0.replace(self.0.middle[middle].0.get() | theirs);
                if (ours, theirs) == (0, u64::MAX) {
                    self.0.leaves[middle * 64..][..64].clone_from_slice(&other.0.leaves[middle * 64..][..64]);
                    continue;
                }
                for block in ones(theirs).map(|bit| middle * 64 + bit) {
                    let kept = if ours & bit(block) == 0 { 0 } else { self.0.word(block) };
                    self.0.leaves[block].0.set(kept | other.0.word(block));
                }
            }
        }
    }

    /// Takes the bits that `unwanted` picks out of each block, given its number and its word.
    #[inline]
    pub(crate) fn discard(&mut self, mut unwanted: impl FnMut(usize, u64) -> u64) {
        let mut walk = Walk::default();
        while let Some(block) = walk.next(self.0.tops(), |level, position| self.0.level(level, position)) {
            self.0.subtract(block, unwanted(block, self.0.word(block)));
        }
    }

    /// Empties the set at a cost that follows its contents.
    #[inline]
    pub(crate) fn clear(&mut self) {
        for (top, middles) in self.0.top.iter().zip(self.0.middle.chunks_mut(64)) {
            match top.0.take() {
                0 => {}
                one if one & (one - 1) == 0 && lowest(one) < middles.len() => middles[lowest(one)] = Word::default(),
                _ => middles.fill(Word::default()),
            }
        }
    }

    /// Takes the contents of `other` and keeps at least the present room.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.clear();
        self.union(other);
    }

    /// The same for a plain set.
    pub(crate) fn set_to(&mut self, indices: &Bits) {
        self.0.copy_from(indices);
    }

    /// Drops everything from block `blocks` on, and frees the room.
    pub(crate) fn truncate(&mut self, blocks: usize) {
        self.0.truncate(blocks);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

/// A bit for each of up to 64 words that is not zero.
#[inline]
fn non_zero(words: &[Word]) -> u64 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if let (sixteens, []) = words.as_chunks() {
        use core::arch::x86_64::*;
        // SAFETY: the target has SSE2, and each load is of two of the words.
        let zeros = |sixteen: &[Word; 16]| unsafe {
            // Narrowing saturates, so only a zero word ends as a zero byte.
            let two = |at: usize| _mm_loadu_si128(sixteen.as_ptr().add(at).cast());
            let four = |at: usize| _mm_packs_epi32(two(at), two(at + 2));
            let eight = |at: usize| _mm_packs_epi32(four(at), four(at + 4));
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_packs_epi16(eight(0), eight(8)), _mm_setzero_si128())) as u16
        };
        return sixteens.iter().rfold(0, |bits, sixteen| bits << 16 | u64::from(!zeros(sixteen)));
    }
    words.iter().rfold(0, |bits, word| bits << 1 | u64::from(word.0.get() != 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPREAD: [usize; 7] = [0, 63, 64, 4095, 4096, 200_000, 262_144];

    fn emptied() -> Marks {
        let mut marks = Marks::default();
        SPREAD.iter().for_each(|&index| marks.insert(index));
        assert!(marks.indices().eq(SPREAD));
        marks.clear();
        marks
    }

    #[test]
    fn an_emptied_set_has_nothing_however_it_is_read() {
        let marks = emptied();
        assert!(!marks.may_have_any());
        assert!(SPREAD.iter().all(|&index| !marks.has(index) && marks.level(Level::Middle, index / 4096) == 0));
    }

    #[test]
    fn old_marks_do_not_return_with_a_new_one_in_their_block() {
        let mut marks = emptied();
        marks.insert(1);
        // SAFETY: this is the only thread.
        unsafe { marks.mark(1, 0) }.unwrap().update(|word| word | 2);
        let mut other = Marks::default();
        other.insert(4094);
        marks.union(&other);
        assert!(marks.indices().eq([1, 65, 4094]));
    }

    #[test]
    fn sharpening_keeps_the_top_bits_of_exactly_the_words_with_a_mark() {
        for (middles, block) in
            [64, 32, 7].into_iter().flat_map(|middles| (0..middles * 64).map(move |it| (middles, it)))
        {
            let mut marks = Marks::default();
            marks.grow(middles * 64);
            marks.add(block, 1);
            marks.sharpen();
            assert_eq!(marks.level(Level::Top, 0), bit(block / 64));
        }
    }

    #[test]
    fn copies_leave_old_marks_out() {
        let (mut marks, mut copy) = (emptied(), emptied());
        marks.insert(5);
        copy.copy_from(&marks);
        marks.truncate(100);
        for set in [&mut marks, &mut copy] {
            set.insert(70);
            assert!(set.indices().eq([5, 70]));
        }
    }

    #[test]
    #[cfg(feature = "parallel")]
    fn threads_that_start_the_same_blocks_lose_no_mark() {
        let mut marks = Marks::default();
        marks.grow(4096);
        for round in 0..200 {
            let (shared, barrier) = (&marks, &std::sync::Barrier::new(2));
            let masks = [bit(round), bit(round + 1)];
            std::thread::scope(|scope| {
                for mask in masks {
                    scope.spawn(move || {
                        barrier.wait();
                        // SAFETY: both threads call this method alone.
                        (0..4096).for_each(|block| unsafe { shared.mark_shared(block, mask) });
                    });
                }
            });
            assert!(marks.0.words().eq((0..4096).map(|block| (block, masks[0] | masks[1]))));
            marks.clear();
        }
    }
}
