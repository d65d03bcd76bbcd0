//! The bitsets that a query joins.

#![allow(unsafe_code)]

use crate::base::bits::{Bits, Level, Marks, pop_lowest};
use crate::base::tuples::for_tuples;
use crate::entity::Entities;
use crate::storage::ColumnView;

/// A set of entity indices, read through the levels of a bitset. A tuple is the entities that are in all members.
pub trait Matcher: Copy + Send + Sync {
    /// Whether only entities with some component are in it, which proves them alive.
    const REQUIRES: bool = false;

    /// Exact at the leaf level, and a superset above it.
    #[inline(always)]
    fn word(self, _level: Level, _position: usize) -> u64 {
        u64::MAX
    }

    /// The leaf word of a block, without a bounds check.
    ///
    /// # Safety
    /// The middle word has the bit of the block.
    #[inline(always)]
    unsafe fn admitted(self, block: usize) -> u64 {
        self.word(Level::Leaf, block)
    }
}

/// The entities that lack a component.
#[derive(Clone, Copy)]
pub struct Absent<'w>(pub(super) &'w Bits);

/// The entities that are in any member of a tuple.
#[derive(Clone, Copy)]
pub struct AnyOf<T>(pub(super) T);

/// All entities, of which those in `M` yield more.
#[derive(Clone, Copy)]
pub struct Optional<M>(pub(super) M);

impl<M: Matcher> Matcher for Optional<M> {}

impl Matcher for &Entities {}

impl Matcher for Absent<'_> {
    #[inline(always)]
    fn word(self, level: Level, position: usize) -> u64 {
        if matches!(level, Level::Leaf) { !self.0.word(position) } else { u64::MAX }
    }
}

/// `$words` answers for each level, and `$leaves` has the stored leaves.
macro_rules! stored {
    ($($set:ty, $requires:literal, |$it:ident| $words:expr, $leaves:expr;)*) => {$(
        impl Matcher for $set {
            const REQUIRES: bool = $requires;

            #[inline(always)]
            fn word(self, level: Level, position: usize) -> u64 {
                let $it = self;
                $words.level(level, position)
            }

            #[inline(always)]
            unsafe fn admitted(self, block: usize) -> u64 {
                let $it = self;
                // SAFETY: a set has room for each block whose summary bit is set.
                unsafe { $leaves.word_unchecked(block) }
            }
        }
    )*};
}
stored! {
    &Bits, true, |present| present, present;
    ColumnView<'_>, true, |column| column.present(), column.present();
    &Marks, false, |marks| marks, marks.summarized();
}

macro_rules! tuple_matcher {
    ($($T:ident $n:tt)*) => {
        impl<$($T: Matcher),*> Matcher for ($($T,)*) {
            const REQUIRES: bool = $($T::REQUIRES)||*;

            #[inline(always)]
            fn word(self, level: Level, position: usize) -> u64 {
                $(self.$n.word(level, position))&*
            }

            #[inline(always)]
            unsafe fn admitted(self, block: usize) -> u64 {
                // SAFETY: the middle word is the intersection of those of the members, so each has the bit.
                unsafe { $(self.$n.admitted(block))&* }
            }
        }

        impl<$($T: Matcher),*> Matcher for AnyOf<($($T,)*)> {
            const REQUIRES: bool = $($T::REQUIRES)&&*;

            #[inline(always)]
            fn word(self, level: Level, position: usize) -> u64 {
                $(self.0.$n.word(level, position))|*
            }
        }
    };
}
impl Matcher for () {}
for_tuples!(tuple_matcher);

/// The blocks below one middle word of a matcher.
#[derive(Clone)]
pub(super) struct Descent<M> {
    matcher: M,
    middle: usize,
    /// Some bits of that word.
    blocks: u64,
}

impl<M: Matcher> Descent<M> {
    /// Keeps to the blocks of `keep`.
    #[inline(always)]
    pub(super) fn new(matcher: M, middle: usize, keep: u64) -> Self {
        Self { matcher, middle, blocks: matcher.word(Level::Middle, middle) & keep }
    }

    /// Goes on below another word.
    #[inline(always)]
    pub(super) fn turn_to(&mut self, middle: usize, keep: u64) {
        (self.middle, self.blocks) = (middle, self.matcher.word(Level::Middle, middle) & keep);
    }

    #[inline(always)]
    pub(super) fn matcher(&self) -> M {
        self.matcher
    }

    #[inline(always)]
    pub(super) fn middle(&self) -> usize {
        self.middle
    }

    /// Takes all blocks that remain, as bits of the middle word.
    #[cfg(feature = "parallel")]
    #[inline(always)]
    pub(super) fn take_blocks(&mut self) -> u64 {
        core::mem::take(&mut self.blocks)
    }

    /// The next block and its word, which may be zero.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<(usize, u64)> {
        if self.blocks == 0 {
            return None;
        }
        let block = self.middle * 64 + pop_lowest(&mut self.blocks);
        // SAFETY: `blocks` only ever has bits of this matcher's middle word.
        Some((block, unsafe { self.matcher.admitted(block) }))
    }
}
