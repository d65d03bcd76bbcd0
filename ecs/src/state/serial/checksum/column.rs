//! Hashes the values of a column again where they changed.
//!
//! Pieces are cut by byte, so a block that gets more or fewer bytes changes all pieces after it, until other blocks
//! make up for that.

use super::hashes::{Detail, Hashes, MARGIN};
use super::kernel::Source;
use super::output::Output;
use crate::base::bits::{Level, Marks, lowest, ones, run_mask};
use crate::change::Follower;
use crate::component::Inertia;
use crate::state::serial::digest::Shape;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::ops::Range;

/// From this many separate changes on, it pays to keep the [`Detail`] of pieces.
const SCATTERED: usize = 16;
/// For how many passes over all values in a row it is kept nonetheless. After those nothing is.
const PATIENCE: u8 = 2;
/// How many changes ahead the memory is asked for.
const LOOKAHEAD: usize = 8;
/// Up to this many bytes in a block, exchanging words is quicker than summing their chunk again.
const FEW_BYTES: usize = 96;
/// How many single values are written at once. They fit in a piece.
const BATCH: usize = 96;

pub(super) struct ColumnMemo {
    follower: Follower,
    known: Known,
}

/// A column as of the last checksum.
#[derive(Default)]
struct Known {
    /// The entities with a value, by block, and the hash of that set.
    present: Vec<u64>,
    set: Option<u64>,
    /// How many bytes the values take up to the end of each of those blocks.
    ends: Vec<usize>,
    /// The bytes of each value, if all have the same and have any.
    size: Option<usize>,
    /// Whether some value shows what a reference leads to, which can change without a write.
    is_volatile: bool,
    hashes: Hashes,
    /// Above [`PATIENCE`], only `is_volatile` is up to date.
    passes_in_a_row: u8,
    /// The bytes that may differ, each with the first entity index that was marked in them.
    changes: Vec<(Range<usize>, usize)>,
    /// Beside those, the index and the first byte of each value that can be exchanged in the detail.
    singles: Vec<(usize, usize)>,
}

impl ColumnMemo {
    pub(super) fn new() -> Self {
        Self { follower: Follower::minding_pins(), known: Known::default() }
    }

    /// Gives the open section, which has no bytes yet, the hash of a column that marks everything.
    pub(super) fn hash(&mut self, out: &mut Output, source: &Source<'_>) {
        let (Self { follower, known }, blocks) = (self, source.view.present().summarized_blocks());
        follower.look(&source.view.column().tracker().followers, |changed| {
            let is_kept = known.passes_in_a_row <= PATIENCE;
            match changed.filter(|_| !known.is_volatile).filter(|marks| are_few(marks, blocks)) {
                Some(changed) if is_kept && known.patch(out, source, changed) => {}
                Some(_) if !is_kept => {
                    known.passes_in_a_row = 0;
                    known.start_over(out, source);
                }
                None if known.passes_in_a_row >= PATIENCE => return known.pass_through(out, source),
                _ => known.start_over(out, source),
            }
            out.hash = known.hashes.finish(out.width, known.set);
        });
    }

    pub(super) fn bytes(&self) -> usize {
        let Known { present, ends, hashes, changes, singles, .. } = &self.known;
        let words = present.capacity() + ends.capacity() + 3 * changes.capacity() + 2 * singles.capacity();
        self.follower.bytes() + words * 8 + hashes.bytes()
    }
}

/// Whether at most a quarter of a column's `blocks` have a mark.
fn are_few(marks: &Marks, blocks: usize) -> bool {
    let fit = |sum: usize, blocks_of_page: u64| {
        Some(sum + blocks_of_page.count_ones() as usize).filter(|sum| 4 * sum <= blocks)
    };
    let tops = 0..marks.summarized().tops();
    let pages = tops.flat_map(|top| ones(marks.level(Level::Top, top)).map(move |bit| top * 64 + bit));
    // The summaries are quicker to count, but may admit blocks without a mark.
    pages.map(|page| marks.level(Level::Middle, page)).try_fold(0, fit).is_some()
        || marks.pages().map(|(_, marked)| marked).try_fold(0, fit).is_some()
}

/// A word without its `count` lowest bits that are set.
fn without_lowest(word: u64, count: usize) -> u64 {
    match count {
        64.. => 0,
        _ if word == u64::MAX => word << count,
        _ => (0..count).fold(word, |rest, _| rest & rest.wrapping_sub(1)),
    }
}

impl Known {
    fn start_of(&self, block: usize) -> usize {
        block.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn hash_set(&mut self, out: &mut Output, source: &Source<'_>) {
        out.write_set(source.view.present());
        self.set = out.hash.take();
    }

    fn is_volatile(source: &Source<'_>, shape: Shape) -> bool {
        shape.follows_references && source.view.column().info().inertia != Inertia::Promised
    }

    /// Hashes a column that changes as a whole each time, for which it would be in vain to keep anything.
    fn pass_through(&mut self, out: &mut Output, source: &Source<'_>) {
        (self.passes_in_a_row, self.hashes.detail, out.shape) = (PATIENCE + 1, None, Shape::default());
        out.write_set(source.view.present());
        source.write_all(out);
        self.is_volatile = Self::is_volatile(source, out.shape);
    }

    fn start_over(&mut self, out: &mut Output, source: &Source<'_>) {
        self.passes_in_a_row += 1;
        self.hash_set(out, source);
        source.view.present().copy_words(&mut self.present);
        self.ends.resize(self.present.len(), 0);
        (out.ends, out.shape) = (take(&mut self.ends), Shape::default());
        out.hash_all(&mut self.hashes, |out| source.write_all(out));
        self.ends = take(&mut out.ends);
        self.size = Some(out.shape.longest).filter(|&size| size == out.shape.shortest && size > 0);
        self.is_volatile = Self::is_volatile(source, out.shape);
    }

    /// False if it must start over after all.
    fn patch(&mut self, out: &mut Output, source: &Source<'_>, changed: &Marks) -> bool {
        (self.passes_in_a_row, out.shape) = (0, Shape::default());
        let len = self.find_changes(out, source, changed);
        if self.changes.len() >= SCATTERED && self.hashes.detail.is_none() {
            self.hashes.detail = Some(Detail::new(len));
            return false;
        }
        if !self.exchange_singles(out, source) {
            return false;
        }
        let mut hashes = take(&mut self.hashes);
        let mut changes = self.changes.iter().map(|(bytes, _)| bytes.clone());
        out.hash_changes(&mut hashes, len, &mut changes, &mut |out, nth, bytes| {
            if let (Some(detail), Some((bytes, index))) = (&out.kept.detail, self.changes.get(nth + LOOKAHEAD)) {
                detail.prefetch(bytes.start);
                source.view.prefetch_value(*index);
            }
            self.write(out, source, bytes, self.changes[nth].1 / 64);
        });
        self.hashes = hashes;
        let Shape { shortest, longest, .. } = out.shape;
        self.size.is_none_or(|size| shortest >= size && longest <= size) && !Self::is_volatile(source, out.shape)
    }

    /// Brings the detail up to date with the single values. False if one of them has another length now.
    fn exchange_singles(&mut self, out: &mut Output, source: &Source<'_>) -> bool {
        let (Some(detail), Some(size), buffer) = (&mut self.hashes.detail, self.size, &mut out.buffer.0) else {
            return true;
        };
        for batch in self.singles.chunks(BATCH) {
            let indices = batch.iter().inspect(|&&(_, position)| detail.prefetch(position)).map(|&(index, _)| index);
            if !source.write_alike(&mut buffer[MARGIN..], indices, size, &mut out.shape) {
                return false;
            }
            for (nth, &(_, position)) in batch.iter().enumerate() {
                detail.exchange(position, &buffer[nth * size..][..size + 2 * MARGIN]);
            }
        }
        true
    }

    /// Brings the tables up to date, lists the bytes that may differ, and returns how many bytes there are now.
    fn find_changes(&mut self, out: &mut Output, source: &Source<'_>, changed: &Marks) -> usize {
        let present = source.view.present();
        let blocks = self.ends.len().max(present.summarized_blocks());
        self.ends.resize(blocks, self.hashes.len);
        self.present.resize(blocks, 0);
        self.changes.clear();
        self.singles.clear();
        let detailed = self.hashes.detail.as_ref().map_or(0, Detail::len);
        // The ends from block `unmoved` on have yet to move by `shift`, which wraps.
        let (mut shift, mut unmoved, mut is_same_set) = (0, 0, true);
        for (block, marks) in changed.summarized().words().take_while(|&(block, _)| block < blocks) {
            if shift == 0 && self.list_singles(source, block, marks, detailed) {
                continue;
            }
            self.shift(unmoved..block + 1, shift);
            let (start, word) = (self.start_of(block), present.word(block));
            let has_same_holders = replace(&mut self.present[block], word) == word;
            let len = match self.size {
                Some(size) => word.count_ones() as usize * size,
                None => out.measure(|out| _ = source.write(out, block..block + 1, word)),
            };
            let bytes = match self.size {
                Some(size) if has_same_holders => {
                    let up_to = |bit: usize| start + (word & run_mask(0, bit + 1)).count_ones() as usize * size;
                    up_to(lowest(marks)).saturating_sub(size)..up_to(marks.ilog2() as usize)
                }
                _ => start..start + len,
            };
            if shift == 0 && self.changes.last().is_none_or(|(last, _)| last.end < bytes.start) {
                self.changes.push((bytes, block * 64 + lowest(marks)));
            } else if let Some((last, _)) = self.changes.last_mut() {
                last.end = if shift == 0 { bytes.end } else { start + len };
            }
            shift = shift.wrapping_add(start + len).wrapping_sub(replace(&mut self.ends[block], start + len));
            (unmoved, is_same_set) = (block + 1, is_same_set && has_same_holders);
        }
        self.shift(unmoved..blocks, shift);
        let len = self.start_of(blocks);
        self.changes.last_mut().filter(|_| shift != 0).into_iter().for_each(|(last, _)| last.end = len);
        if !is_same_set {
            self.hash_set(out, source);
        }
        len
    }

    /// Lists the marked values of a block that has not moved, if they are few, and all are within the first `detailed`
    /// bytes and held by the same entities as before.
    #[inline]
    fn list_singles(&mut self, source: &Source<'_>, block: usize, marks: u64, detailed: usize) -> bool {
        let (Some(size), end) = (self.size, self.ends[block]) else { return false };
        let holders = source.view.present().word(block);
        let count = if marks & (marks - 1) == 0 { 1 } else { marks.count_ones() as usize };
        if count * size > FEW_BYTES || end > detailed || self.present[block] != holders {
            return false;
        }
        for bit in ones(marks & holders) {
            let from_here = if holders == u64::MAX { 64 - bit } else { (holders >> bit).count_ones() as usize };
            source.view.prefetch_value(block * 64 + bit);
            self.singles.push((block * 64 + bit, end - from_here * size));
        }
        true
    }

    fn shift(&mut self, blocks: Range<usize>, by: usize) {
        if by != 0 {
            self.ends[blocks].iter_mut().for_each(|end| *end = end.wrapping_add(by));
        }
    }

    /// Writes the values that have a part in `bytes`, and few others. Their first block may well be `hint`.
    fn write(&self, out: &mut Output, source: &Source<'_>, bytes: Range<usize>, hint: usize) {
        let is_there = (self.start_of(hint)..self.ends[hint]).contains(&bytes.start);
        let mut block = if is_there { hint } else { self.ends.partition_point(|&end| end <= bytes.start) };
        let mut skipped = self.size.map_or(0, |size| (bytes.start - self.start_of(block)) / size);
        out.passed = self.start_of(block) + skipped * self.size.unwrap_or(0);
        while out.position() < bytes.end && block < self.ends.len() {
            let mask = without_lowest(self.present[block], take(&mut skipped));
            let count = self.size.map_or(64, |size| (bytes.end - out.position()).div_ceil(size));
            block = source.write(out, block..block + (count / 64).max(1), mask & !without_lowest(mask, count));
        }
    }
}
