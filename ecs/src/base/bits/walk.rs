//! The descent through summary levels that makes a scan cost what it finds.

#![forbid(unsafe_code)]

/// A level of a layered bitset. A set bit says that the word below it may be non-zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// One bit per entity index.
    Leaf,
    /// One bit per block of 64 indices.
    Middle,
    /// One bit per 4,096 indices.
    Top,
}

/// A position in the ascending walk over the blocks that the summaries admit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Walk {
    next_top: usize,
    top_bits: u64,
    middle: usize,
    middle_bits: u64,
}

impl Walk {
    /// The next block, given the number of top words and a source of summary words.
    #[inline(always)]
    pub(crate) fn next(&mut self, tops: usize, word: impl Fn(Level, usize) -> u64) -> Option<usize> {
        while self.middle_bits == 0 {
            while self.top_bits == 0 {
                if self.next_top >= tops {
                    return None;
                }
                self.top_bits = word(Level::Top, self.next_top);
                self.next_top += 1;
            }
            self.middle = (self.next_top - 1) * 64 + pop_lowest(&mut self.top_bits);
            self.middle_bits = word(Level::Middle, self.middle);
        }
        Some(self.middle * 64 + pop_lowest(&mut self.middle_bits))
    }
}

/// The position of the lowest set bit of a non-zero word.
#[inline(always)]
pub(crate) const fn lowest(word: u64) -> usize {
    word.trailing_zeros() as usize & 63
}

/// Clears the lowest set bit of a non-zero word and returns its position.
#[inline(always)]
pub(crate) fn pop_lowest(word: &mut u64) -> usize {
    let bit = lowest(*word);
    *word &= word.wrapping_sub(1);
    bit
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(move || (word != 0).then(|| pop_lowest(&mut word)))
}

/// The bit of `index` within its word.
#[inline(always)]
pub(crate) const fn bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// A word with exactly one bit set.
#[derive(Clone, Copy)]
pub(crate) struct OneBit(u64);

impl OneBit {
    #[inline(always)]
    pub(crate) const fn of(index: usize) -> Self {
        Self(bit(index))
    }

    /// Clears the lowest set bit of a word, and returns it.
    #[inline(always)]
    pub(crate) fn take_lowest(word: &mut u64) -> Self {
        assert!(*word != 0);
        let rest = *word & (*word - 1);
        Self(core::mem::replace(word, rest) ^ rest)
    }

    /// The same, unless that would leave the word empty.
    #[inline(always)]
    pub(crate) fn take_unless_last(word: &mut u64) -> Option<Self> {
        let rest = *word & word.wrapping_sub(1);
        (rest != 0).then(|| Self(core::mem::replace(word, rest) ^ rest))
    }

    #[inline(always)]
    pub(crate) const fn mask(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn position(self) -> usize {
        lowest(self.0)
    }
}

/// `len` set bits from position `start`, for `len` from 1 to 64.
#[inline(always)]
pub(crate) const fn run_mask(start: usize, len: usize) -> u64 {
    (u64::MAX >> (64 - len)) << start
}

/// Start and length of the lowest run of set bits in a non-zero word.
#[inline(always)]
pub(crate) const fn first_run(word: u64) -> (usize, usize) {
    let start = word.trailing_zeros();
    (start as usize, (word >> start).trailing_ones() as usize)
}
