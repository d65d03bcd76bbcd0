//! The indices at which a large table changed in its latest epochs, while those are few.
//!
//! Epochs tell which blocks differ. Where writes are scattered, that is 64 values for each one that does.

#![forbid(unsafe_code)]

use super::bits::{Marks, ones};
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
    /// Epochs of the table as a whole, oldest first. Each has the number of `indices` from then until the next.
    epochs: VecDeque<(u64, usize)>,
    /// Invariant: every change since the first of `epochs` is at one of these.
    indices: VecDeque<u32>,
}

impl Journal {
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
        if blocks >= FEWEST_BLOCKS {
            if self.epochs.len() == EPOCHS {
                self.forget_oldest();
            }
            self.epochs.reserve_exact(EPOCHS - self.epochs.len());
            self.epochs.push_back((epoch, 0));
        }
    }

    /// Notes changes in `marked` of the table's `blocks`.
    pub(super) fn note(&mut self, marks: &Marks, marked: usize, blocks: usize) {
        if self.epochs.is_empty() || marked == 0 {
            return;
        }
        let (room, words) = (PER_BLOCK * blocks, marks.summarized().words());
        let count = if marked * 4 > blocks { usize::MAX } else { marks.summarized().count() };
        // Mostly neighbours, for which blocks do as well.
        if count > room / 2 || count > 16 * marked.max(8) {
            return self.forget();
        }
        while self.indices.len() + count > room {
            self.forget_oldest();
        }
        let Some((_, latest)) = self.epochs.back_mut() else { return };
        *latest += count;
        self.indices.reserve_exact(room - self.indices.len());
        for (block, word) in words {
            ones(word).for_each(|bit| self.indices.push_back((block * 64 + bit) as u32));
        }
    }

    /// Lists the indices of the changes since an epoch, if it knows them and they are at most `most`. One may come more
    /// than once. They are ordered by page, since coming back to a part of the memory takes longer than copying a value.
    pub(super) fn list_since(&self, epoch: u64, most: usize, list: &mut Vec<u32>) -> bool {
        let Some(first) = self.epochs.iter().rposition(|it| it.0 == epoch) else { return false };
        let count: usize = self.epochs.range(first..).map(|it| it.1).sum();
        if count > most {
            return false;
        }
        // A counting sort, whose counts are behind the indices meanwhile.
        let (indices, page) = (self.indices.range(self.indices.len() - count..), |index: u32| index as usize / 4096);
        list.clear();
        list.resize(count + indices.clone().copied().max().map_or(0, page) + 1, 0);
        let (sorted, ends) = list.split_at_mut(count);
        indices.clone().for_each(|&index| ends[page(index)] += 1);
        ends.iter_mut().fold(0, |start, end| start + core::mem::replace(end, start));
        indices.for_each(|&index| {
            let end = &mut ends[page(index)];
            sorted[*end as usize] = index;
            *end += 1;
        });
        list.truncate(count);
        true
    }

    pub(super) fn bytes(&self) -> usize {
        self.epochs.capacity() * size_of::<(u64, usize)>() + self.indices.capacity() * 4
    }
}
