//! Sets of steps for constant evaluation, where iterators are not available.

#![forbid(unsafe_code)]

use crate::base::message::repeat;

#[derive(Clone, Copy)]
pub(super) struct Set<const WORDS: usize>(pub(super) [u64; WORDS]);

impl<const WORDS: usize> Set<WORDS> {
    pub(super) const EMPTY: Self = Self([0; WORDS]);

    pub(super) const fn of(step: usize) -> Self {
        Self::EMPTY.with(step)
    }

    pub(super) const fn with(mut self, step: usize) -> Self {
        self.0[step / 64] |= 1 << (step % 64);
        self
    }

    pub(super) const fn without(mut self, step: usize) -> Self {
        self.0[step / 64] &= !(1 << (step % 64));
        self
    }

    pub(super) const fn has(&self, step: usize) -> bool {
        self.0[step / 64] & 1 << (step % 64) != 0
    }

    pub(super) const fn union(mut self, other: &Self) -> Self {
        repeat!(at in 0, WORDS => { self.0[at] |= other.0[at]; });
        self
    }

    pub(super) const fn minus(mut self, other: &Self) -> Self {
        repeat!(at in 0, WORDS => { self.0[at] &= !other.0[at]; });
        self
    }

    pub(super) const fn first(&self) -> Option<usize> {
        repeat!(at in 0, WORDS => {
            if self.0[at] != 0 {
                return Some(at * 64 + self.0[at].trailing_zeros() as usize);
            }
        });
        None
    }

    pub(super) const fn last(&self) -> Option<usize> {
        let mut at = WORDS;
        while at > 0 {
            at -= 1;
            if self.0[at] != 0 {
                return Some(at * 64 + self.0[at].ilog2() as usize);
            }
        }
        None
    }
}
