//! The indices at which a large table changed in its latest epochs, while those are few.
//!
//! Epochs tell which blocks differ. Where writes are scattered, that is 64 values for each one that does.

#![forbid(unsafe_code)]

use alloc::collections::VecDeque;
use alloc::vec::Vec;

/// How many epochs it goes back.
const EPOCHS: usize = 64;
/// How many indices it keeps for each block of the table.
const PER_BLOCK: usize = 2;
/// A table with fewer blocks has none, since all of it is copied in little time.
const FEWEST_BLOCKS: usize = 256;

#[derive(Default)]
pub(super) struct Journal {
    /// Until somebody wants it, it stays empty.
    pub(super) is_wanted: bool,
    /// Epochs of the table as a whole, in the order in which it had them. Each has the number of `indices` from then
    /// until the next.
    epochs: VecDeque<(u64, usize)>,
    /// Invariant: every change since the first of `epochs` is at one of these.
    indices: VecDeque<u32>,
}

impl Journal {
    /// Whether it has any use for the indices of a change.
    pub(super) fn is_open(&self) -> bool {
        !self.epochs.is_empty()
    }

    /// Notes a change of which it is not told the indices.
    pub(super) fn forget(&mut self) {
        self.epochs.clear();
        self.indices.clear();
    }

    fn forget_oldest(&mut self) {
        if let Some((_, count)) = self.epochs.pop_front() {
            self.indices.drain(..count);
        }
    }

    /// Notes that a table of `blocks` blocks is now as in this epoch.
    pub(super) fn start(&mut self, epoch: u64, blocks: usize) {
        if self.is_wanted && blocks >= FEWEST_BLOCKS && self.epochs.back() != Some(&(epoch, 0)) {
            if self.epochs.len() == EPOCHS {
                self.forget_oldest();
            }
            self.epochs.reserve_exact(EPOCHS - self.epochs.len());
            self.epochs.push_back((epoch, 0));
        }
    }

    /// Notes changes to a table of `blocks` blocks.
    pub(super) fn note(&mut self, indices: &[u32], blocks: usize) {
        let room = PER_BLOCK * blocks;
        if indices.len() > room / 2 {
            return self.forget();
        }
        while self.indices.len() + indices.len() > room {
            self.forget_oldest();
        }
        if let Some((_, count)) = self.epochs.back_mut() {
            *count += indices.len();
            self.indices.reserve_exact(room - self.indices.len());
            self.indices.extend(indices);
        }
    }

    /// If the two tables once had the same epoch, lists the indices of the changes to both since, and tells whether
    /// this one has any. An index may come more than once.
    pub(super) fn list_differences(&self, other: &Self, list: &mut Vec<u32>) -> Option<bool> {
        let in_other = |(ours, &(epoch, _))| Some((ours, other.epochs.iter().rposition(|it| it.0 == epoch)?));
        let (ours, theirs) = self.epochs.iter().enumerate().rev().find_map(in_other)?;
        list.clear();
        self.list_since(ours, list);
        let has_changed = !list.is_empty();
        other.list_since(theirs, list);
        if self.epochs.range(ours..).chain(other.epochs.range(theirs..)).all(|&(_, count)| count < list.len()) {
            drop_repeats(list);
        }
        Some(has_changed)
    }

    fn list_since(&self, first: usize, list: &mut Vec<u32>) {
        let count: usize = self.epochs.range(first..).map(|it| it.1).sum();
        let (older, newer) = self.indices.as_slices();
        list.extend_from_slice(&older[older.len() - count.saturating_sub(newer.len())..]);
        list.extend_from_slice(&newer[newer.len().saturating_sub(count)..]);
    }

    pub(super) fn bytes(&self) -> usize {
        self.epochs.capacity() * size_of::<(u64, usize)>() + self.indices.capacity() * 4
    }
}

/// Drops most indices that came before, since each tick tends to write the same entities.
#[inline(never)]
fn drop_repeats(list: &mut Vec<u32>) {
    const BITS: u32 = 12;
    let (mut recent, mut kept) = ([0; 1 << BITS], 0);
    // Each place starts with an index that belongs in another.
    recent[0] = 1;
    for nth in 0..list.len() {
        let index = list[nth];
        let place = &mut recent[(index.wrapping_mul(0x9E37_79B1) >> (32 - BITS)) as usize];
        list[kept] = index;
        kept += usize::from(core::mem::replace(place, index) != index);
    }
    list.truncate(kept);
}
