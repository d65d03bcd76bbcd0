//! Tells in which blocks two tables can differ, without looking at either.
//!
//! A block that was touched gets a new *epoch* when somebody next asks: a number that no other block of the program
//! has had in its place. A copy takes the epochs with the contents. So two blocks with the same epoch are equal,
//! whichever worlds, snapshots and branches of history they are in. A *page* of 64 blocks has an epoch too.

#![forbid(unsafe_code)]

use super::bits::{Marks, bit, first_run, lowest, ones, run_mask};
use super::journal::Journal;
use super::lock::SpinLock;
use alloc::vec::Vec;
use core::ops::Range;

/// Fewer stale blocks than this are copied whole.
const MANY_BLOCKS: usize = 32;

fn next_epoch() -> u64 {
    static LAST: SpinLock<u64> = SpinLock::new(0);
    let mut last = LAST.lock();
    *last += 1;
    *last
}

#[derive(Default)]
struct Table {
    /// A bit for each block whose epoch is out of date. All past its end count as touched.
    touched: Vec<u64>,
    pages: Vec<u64>,
    /// As many as `pages`.
    blocks: Vec<[u64; 64]>,
    /// The epoch of the table as a whole.
    latest: u64,
    /// Only for a table that is touched through [`Epochs::touch_marked`] and [`Epochs::touch_all`] alone.
    journal: Journal,
    /// The memory for [`Epochs::begin_listing`].
    list: Vec<u32>,
}

impl Table {
    fn cover(&mut self, pages: usize) {
        self.touched.resize(pages.max(self.touched.len()).max(self.pages.len()), u64::MAX);
    }

    /// Gives each touched block a new epoch.
    fn seal(&mut self, pages: usize) {
        self.cover(pages);
        if self.touched.iter().fold(0, |any, word| any | word) == 0 {
            return;
        }
        let epoch = next_epoch();
        self.latest = epoch;
        self.journal.start(epoch, self.touched.len() * 64);
        self.pages.resize(self.touched.len(), 0);
        self.blocks.resize(self.touched.len(), [0; 64]);
        for (page, word) in self.touched.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            self.pages[page] = epoch;
            match core::mem::take(word) {
                u64::MAX => self.blocks[page] = [epoch; 64],
                some => ones(some).for_each(|block| self.blocks[page][block] = epoch),
            }
        }
    }

    /// Takes the epochs of a sealed table, and touches the blocks that had others.
    fn adopt(&mut self, source: &Self) {
        let pages = source.pages.len();
        self.cover(pages);
        self.latest = source.latest;
        self.touched[pages..].fill(u64::MAX);
        self.pages.resize(pages, 0);
        self.blocks.resize(pages, [0; 64]);
        for (page, (ours, theirs)) in self.pages.iter_mut().zip(&source.pages).enumerate() {
            if core::mem::replace(ours, *theirs) != *theirs {
                let (ours, theirs, touched) = (&mut self.blocks[page], &source.blocks[page], &mut self.touched[page]);
                if *touched != u64::MAX {
                    *touched |= ours.iter().zip(theirs).rfold(0, |word, (a, b)| word << 1 | u64::from(a != b));
                }
                *ours = *theirs;
            }
        }
    }
}

/// The epochs of one table. Until it is first copied or hashed it has no room, and a touch costs one test.
#[derive(Default)]
pub(crate) struct Epochs(SpinLock<Table>);

/// The epochs of a table, and a number of blocks past which it holds nothing.
pub(crate) type Dated<'a> = (&'a Epochs, usize);

/// A number that only equal tables share.
#[cfg(feature = "serde")]
pub(crate) fn latest((epochs, blocks): Dated<'_>) -> u64 {
    let mut table = epochs.0.lock();
    table.seal(blocks.div_ceil(64).max(1));
    table.latest
}

impl Epochs {
    /// False if a touch does nothing.
    #[inline(always)]
    pub(crate) fn are_kept(&mut self) -> bool {
        !self.0.get_mut().touched.is_empty()
    }

    /// Notes that a block has changed.
    #[inline(always)]
    pub(crate) fn touch(&mut self, block: usize) {
        self.touch_page(block / 64, bit(block));
    }

    #[inline(always)]
    pub(crate) fn touch_page(&mut self, page: usize, blocks: u64) {
        if let Some(word) = self.0.get_mut().touched.get_mut(page) {
            core::hint::cold_path();
            *word |= blocks;
        }
    }

    /// Notes that the values at these indices have changed.
    pub(crate) fn touch_marked(&mut self, marks: &Marks) {
        let (table, mut marked) = (self.0.get_mut(), 0);
        for (page, blocks) in marks.pages() {
            table.touched.get_mut(page).into_iter().for_each(|word| *word |= blocks);
            marked += blocks.count_ones() as usize;
        }
        table.journal.note(marks, marked, table.touched.len() * 64);
    }

    /// Spares a table that is about to be overwritten the work of its journal.
    pub(crate) fn forget_journal(&mut self) {
        self.0.get_mut().journal.forget();
    }

    pub(crate) fn touch_all(&self) {
        let mut table = self.0.lock();
        table.touched.fill(u64::MAX);
        table.journal.forget();
    }

    /// Starts to bring this table, which holds nothing past `blocks`, up to date with a source. Without the source's
    /// epochs all blocks are stale. Unless [`Epochs::finish`] follows, all will be the next time too.
    pub(crate) fn begin(&mut self, blocks: usize, source: Option<Dated<'_>>) -> Stale {
        let ours = self.0.get_mut();
        ours.cover(blocks.div_ceil(64));
        ours.journal.forget();
        if let Some((source, blocks)) = source {
            let mut source = source.0.lock();
            source.seal(blocks.div_ceil(64));
            ours.adopt(&source);
        } else {
            ours.adopt(&Table::default());
        }
        Stale(core::mem::take(&mut ours.touched))
    }

    /// [`Epochs::begin`] for a source that is touched by its marks. It may also give the indices at which the two can
    /// differ, if those are a small part of the stale blocks. [`Epochs::keep_list`] takes their memory back.
    pub(crate) fn begin_listing(&mut self, blocks: usize, source: Option<Dated<'_>>) -> (Stale, Option<Vec<u32>>) {
        let ours = self.0.get_mut();
        ours.cover(blocks.div_ceil(64));
        let since = ours.touched.iter().all(|&word| word == 0).then_some(ours.latest);
        let (stale, ours) = (self.begin(blocks, source), self.0.get_mut());
        let (Some(since), Some((source, _)), count @ MANY_BLOCKS..) = (since, source, stale.count()) else {
            return (stale, None);
        };
        let is_listed = source.0.lock().journal.list_since(since, 3 * count, &mut ours.list);
        (stale, is_listed.then(|| core::mem::take(&mut ours.list)))
    }

    pub(crate) fn keep_list(&mut self, list: Vec<u32>) {
        self.0.get_mut().list = list;
    }

    /// Notes that the stale blocks are now as in the source.
    pub(crate) fn finish(&mut self, Stale(mut words): Stale) {
        let ours = self.0.get_mut();
        words.clear();
        words.resize(ours.pages.len(), 0);
        ours.touched = words;
        ours.journal.start(ours.latest, ours.pages.len() * 64);
    }

    pub(crate) fn bytes(&self) -> usize {
        let table = self.0.lock();
        (table.touched.capacity() + table.pages.capacity() + table.blocks.capacity() * 64) * 8
            + table.journal.bytes()
            + table.list.capacity() * 4
    }
}

/// The blocks in which a table may differ from its source. Some may be past the ends of both.
#[derive(Default)]
pub(crate) struct Stale(Vec<u64>);

impl Stale {
    /// Each page that has any, with a bit for each.
    pub(crate) fn pages(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().copied().enumerate().filter(|&(_, blocks)| blocks != 0)
    }

    pub(crate) fn page(&self, page: usize) -> u64 {
        self.0.get(page).copied().unwrap_or(0)
    }

    /// Those below `end`, ascending.
    pub(crate) fn blocks(&self, end: usize) -> impl Iterator<Item = usize> {
        let all = self.pages().flat_map(|(page, blocks)| ones(blocks).map(move |bit| page * 64 + bit));
        all.take_while(move |&block| block < end)
    }

    /// The positions below `len` in a table that has `per_block` entries for each block.
    pub(crate) fn ranges(&self, per_block: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
        let runs = self.pages().flat_map(move |(page, mut blocks)| {
            core::iter::from_fn(move || {
                let (first, count) = (blocks != 0).then(|| first_run(blocks))?;
                blocks &= !run_mask(first, count);
                let position = |block: usize| (page * 64 + block).saturating_mul(per_block).min(len);
                Some(position(first)..position(first + count))
            })
        });
        runs.take_while(|range| !range.is_empty())
    }

    /// For each page, the blocks below `end` from its first stale one to its last.
    pub(crate) fn spans(&self, end: usize) -> impl Iterator<Item = Range<usize>> {
        let spans = self
            .pages()
            .map(move |(page, blocks)| page * 64 + lowest(blocks)..end.min(page * 64 + blocks.ilog2() as usize + 1));
        spans.take_while(|span| !span.is_empty())
    }

    pub(crate) fn count(&self) -> usize {
        self.pages().map(|(_, blocks)| blocks.count_ones() as usize).sum()
    }

    /// Whether they are so many of `blocks` that one pass over all is quicker.
    pub(crate) fn are_many_of(&self, blocks: usize) -> bool {
        self.count() * 4 >= blocks
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// Makes a table equal to its source. It has `per_block` entries for each block.
    pub(crate) fn copy<T: Clone>(&self, to: &mut Vec<T>, from: &[T], per_block: usize) {
        to.truncate(from.len());
        for range in self.ranges(per_block, to.len()) {
            to[range.clone()].clone_from_slice(&from[range]);
        }
        to.extend_from_slice(&from[to.len()..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCKS: usize = 192;

    fn copy(to: &mut Epochs, from: &Epochs) -> Vec<usize> {
        let stale = to.begin(BLOCKS, Some((from, BLOCKS)));
        let blocks = stale.blocks(BLOCKS).collect();
        to.finish(stale);
        blocks
    }

    #[test]
    fn two_branches_differ_in_what_either_has_touched() {
        let [mut root, mut left, mut right] = [(); 3].map(|()| Epochs::default());
        assert_eq!([copy(&mut left, &root).len(), copy(&mut right, &root).len()], [BLOCKS; 2]);
        left.touch(3);
        right.touch(130);
        assert_eq!(copy(&mut root, &left), [3]);
        assert_eq!(copy(&mut root, &right), [3, 130]);
        assert_eq!(copy(&mut root, &right), []);
    }

    #[test]
    fn a_copy_that_was_cut_short_starts_over() {
        let (source, mut target) = (Epochs::default(), Epochs::default());
        drop(target.begin(BLOCKS, Some((&source, BLOCKS))));
        assert_eq!(copy(&mut target, &source).len(), BLOCKS);
    }
}
