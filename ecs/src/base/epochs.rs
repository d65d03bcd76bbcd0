//! Tells in which blocks two tables can differ, without looking at either.
//!
//! A block that was touched gets a new *epoch* when somebody next asks: a number that no other block of the program
//! has had in its place. A copy takes the epochs with the contents. So two blocks with the same epoch are equal,
//! whichever worlds, snapshots and branches of history they are in. A *page* of 64 blocks has an epoch too.

#![forbid(unsafe_code)]

use super::bits::{Marks, bit, first_run, lowest, ones, pop_lowest, run_mask};
use super::journal::Journal;
use super::lock::SpinLock;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::ops::Range;

/// How many words are passed by with one test.
const STRIDE: usize = 16;

fn next_epoch() -> u64 {
    static LAST: SpinLock<u64> = SpinLock::new(0);
    let mut last = LAST.lock();
    *last += 1;
    *last
}

/// Lists the positions of the words that are not zero.
fn list_non_zero(words: &[u64], positions: &mut Vec<u32>) {
    positions.clear();
    positions.reserve(words.len());
    let (strides, rest) = words.as_chunks::<STRIDE>();
    let mut list = |first: usize, words: &[u64]| {
        positions.extend((first as u32..).zip(words).filter_map(|(at, &word)| (word != 0).then_some(at)));
    };
    for (nth, stride) in strides.iter().enumerate() {
        if stride.iter().fold(0, |any, word| any | word) != 0 {
            list(nth * STRIDE, stride);
        }
    }
    list(strides.len() * STRIDE, rest);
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
    /// The memory for lists of indices, and for those of pages.
    list: Vec<u32>,
    page_list: Vec<u32>,
}

impl Table {
    fn cover(&mut self, pages: usize) {
        self.touched.resize(pages.max(self.touched.len()).max(self.pages.len()), u64::MAX);
    }

    /// Gives each touched block a new epoch.
    fn seal(&mut self, pages: usize) {
        self.cover(pages);
        list_non_zero(&self.touched, &mut self.page_list);
        if self.page_list.is_empty() {
            return;
        }
        let epoch = next_epoch();
        self.latest = epoch;
        self.journal.start(epoch, self.touched.len() * 64);
        self.pages.resize(self.touched.len(), 0);
        self.blocks.resize(self.touched.len(), [0; 64]);
        for page in self.page_list.iter().map(|&page| page as usize) {
            self.pages[page] = epoch;
            let blocks = &mut self.blocks[page];
            match take(&mut self.touched[page]) {
                u64::MAX => *blocks = [epoch; 64],
                some => ones(some).for_each(|block| blocks[block] = epoch),
            }
        }
    }

    /// Takes the epochs of a sealed table, and touches the blocks that had others.
    fn adopt(&mut self, source: &Self) {
        let pages = source.pages.len();
        self.cover(pages);
        self.touched[pages..].fill(u64::MAX);
        if (replace(&mut self.latest, source.latest), self.pages.len()) == (source.latest, pages) {
            return;
        }
        self.pages.resize(pages, 0);
        self.blocks.resize(pages, [0; 64]);
        for first in (0..pages).step_by(STRIDE) {
            let stride = first..pages.min(first + STRIDE);
            if !are_equal(&self.pages[stride.clone()], &source.pages[stride.clone()]) {
                stride.for_each(|page| self.adopt_page(source, page));
            }
        }
    }

    #[inline]
    fn adopt_page(&mut self, source: &Self, page: usize) {
        if replace(&mut self.pages[page], source.pages[page]) != source.pages[page] {
            let (ours, theirs, touched) = (&mut self.blocks[page], &source.blocks[page], &mut self.touched[page]);
            if *touched != u64::MAX {
                *touched |= ours.iter().zip(theirs).rfold(0, |word, (a, b)| word << 1 | u64::from(a != b));
            }
            *ours = *theirs;
        }
    }

    /// Takes the epochs of a sealed table, if the journals can list the indices at which the two differ. It then
    /// touches no block.
    fn adopt_listed(&mut self, source: &Self) -> bool {
        let pages = source.pages.len();
        if [self.pages.len(), self.touched.len()] != [pages; 2] {
            return false;
        }
        match self.journal.list_differences(&source.journal, &mut self.list) {
            None => return false,
            Some(_) if self.list.is_empty() => {}
            // A table with changes of its own is being played in, and has copies that will want to catch up with it.
            Some(true) => self.journal.note(&self.list, pages * 64),
            Some(false) => self.journal.forget(),
        }
        let (ours, theirs) = (self.blocks.as_flattened_mut(), source.blocks.as_flattened());
        if is_long(&self.list, theirs.len()) {
            ours.copy_from_slice(theirs);
        } else {
            let blocks = self.list.iter().map(|&index| index as usize / 64).filter(|&block| block < theirs.len());
            blocks.for_each(|block| ours[block] = theirs[block]);
        }
        if !self.list.is_empty() {
            self.pages.copy_from_slice(&source.pages);
            self.touched.fill(0);
        }
        self.latest = source.latest;
        true
    }

    fn begin(&mut self, source: &Self) -> Stale {
        self.journal.forget();
        self.adopt(source);
        self.take_touched()
    }

    /// Hands over the touched blocks, until whose return all count as touched.
    fn take_touched(&mut self) -> Stale {
        list_non_zero(&self.touched, &mut self.page_list);
        Stale { words: take(&mut self.touched), pages: take(&mut self.page_list) }
    }
}

/// Whether one pass over a table with a word for each of `blocks` is quicker than going to the block of each index.
pub(crate) fn is_long(list: &[u32], blocks: usize) -> bool {
    list.len() * 4 > blocks
}

/// Unlike `==`, it makes no call.
#[inline(always)]
fn are_equal(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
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
        let Table { touched, journal, list, .. } = self.0.get_mut();
        // Blocks do as well for changes that are many, or mostly neighbours.
        let (mut is_listing, all) = (journal.is_open(), touched.len() * 64);
        list.clear();
        for (page, blocks) in marks.pages() {
            touched.get_mut(page).into_iter().for_each(|word| *word |= blocks);
            if is_listing {
                list.extend(ones(blocks).map(|bit| (page * 64 + bit) as u32));
                is_listing = blocks != u64::MAX && !is_long(list, all);
            }
        }
        if !is_listing {
            return journal.forget();
        }
        // Each block's number gives way to its first index, and its others go to the end.
        let most = 4 * list.len() + 64;
        for nth in 0..list.len() {
            let (first, mut word) = (list[nth] * 64, marks.summarized().word(list[nth] as usize));
            list[nth] = first + pop_lowest(&mut word) as u32;
            if word != 0 {
                if list.len() + word.count_ones() as usize > most {
                    return journal.forget();
                }
                list.extend(ones(word).map(|bit| first + bit as u32));
            }
        }
        journal.note(list, all);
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
        let Some((source, used)) = source else { return ours.begin(&Table::default()) };
        let mut source = source.0.lock();
        source.seal(used.div_ceil(64));
        ours.begin(&source)
    }

    /// [`Epochs::begin`] for tables that are touched by their marks. In place of stale blocks it may give the indices at
    /// which the two can differ. [`Epochs::keep_list`] takes their memory back.
    pub(crate) fn begin_listing(&mut self, blocks: usize, source: Option<Dated<'_>>) -> (Stale, Option<Vec<u32>>) {
        if let Some((source, used)) = source {
            let (ours, mut source) = (self.0.get_mut(), source.0.lock());
            (ours.journal.is_wanted, source.journal.is_wanted) = (true, true);
            ours.cover(blocks.div_ceil(64));
            source.seal(used.div_ceil(64));
            if ours.adopt_listed(&source) {
                return (ours.take_touched(), Some(take(&mut ours.list)));
            }
            return (ours.begin(&source), None);
        }
        (self.begin(blocks, None), None)
    }

    pub(crate) fn keep_list(&mut self, list: Vec<u32>) {
        self.0.get_mut().list = list;
    }

    /// Notes that the stale blocks are now as in the source.
    pub(crate) fn finish(&mut self, Stale { mut words, pages }: Stale) {
        let ours = self.0.get_mut();
        pages.iter().for_each(|&page| words[page as usize] = 0);
        words.resize(ours.pages.len(), 0);
        (ours.touched, ours.page_list) = (words, pages);
        ours.journal.start(ours.latest, ours.pages.len() * 64);
    }

    pub(crate) fn bytes(&self) -> usize {
        let table = self.0.lock();
        (table.touched.capacity() + table.pages.capacity() + table.blocks.capacity() * 64) * 8
            + table.journal.bytes()
            + (table.list.capacity() + table.page_list.capacity()) * 4
    }
}

/// The blocks in which a table may differ from its source. Some may be past the ends of both.
#[derive(Default)]
pub(crate) struct Stale {
    /// One for each page.
    words: Vec<u64>,
    /// Invariant: the pages whose words are not zero, ascending.
    pages: Vec<u32>,
}

impl Stale {
    /// Each page that has any, with a bit for each.
    pub(crate) fn pages(&self) -> impl Iterator<Item = (usize, u64)> {
        self.pages.iter().map(|&page| (page as usize, self.words[page as usize]))
    }

    pub(crate) fn page(&self, page: usize) -> u64 {
        self.words.get(page).copied().unwrap_or(0)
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
        self.extend(other.pages());
    }

    /// Adds some blocks of each of these pages.
    pub(crate) fn extend(&mut self, pages: impl Iterator<Item = (usize, u64)>) {
        let mut has_new_pages = false;
        for (page, blocks) in pages {
            self.words.resize(self.words.len().max(page + 1), 0);
            has_new_pages |= self.words[page] == 0;
            self.words[page] |= blocks;
        }
        if has_new_pages {
            list_non_zero(&self.words, &mut self.pages);
        }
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
