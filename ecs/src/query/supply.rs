//! Cuts the matches of a query into batches that threads can take.

use super::{QueryData, QueryFilter, Selection, Span};
use crate::bits::{Level, run_mask};
use crate::storage::GroupTable;
use core::ops::Range;

/// Up to 64 neighbouring spans. Making one reads summaries only.
#[derive(Clone, Copy)]
pub(crate) struct Batch {
    /// Whether the spans are rows of the group, or blocks of indices.
    rows: bool,
    first: usize,
    /// Bit `n` stands for the span `first + n`, which may turn out to be empty.
    pub(crate) spans: u64,
    /// The entities of each span to keep to.
    keep: u64,
}

impl Batch {
    /// Takes the leading spans that are 64 rows of the group, which a loop can run without looking at masks.
    #[inline(always)]
    pub(crate) fn take_full_rows(&mut self, group: Option<&'static GroupTable>) -> impl Iterator<Item = Span> + use<> {
        let owners = group.filter(|_| self.rows && self.keep == u64::MAX).map_or(&[][..], |group| &group.owners);
        let full = owners.as_chunks::<64>().0.get(self.first..).unwrap_or_default();
        let count = full.len().min(self.spans.trailing_ones() as usize);
        self.spans &= u64::MAX.unbounded_shl(count as u32);
        (self.first..).zip(&full[..count]).map(|(block, owners)| Span::of_owners(block, owners))
    }

    /// # Safety
    /// The batch was made for this selection, and had the bit `offset`.
    #[inline(always)]
    pub(crate) unsafe fn span<D: QueryData, F: QueryFilter>(&self, selection: &Selection<D, F>, offset: usize) -> Span {
        let block = self.first + offset;
        let mut span = match selection.group() {
            Some(group) if self.rows => Span::rows(group, block),
            // SAFETY: the bits of a batch of blocks are from the middle word.
            _ => Span::block(block, unsafe { selection.outside_group(block) }),
        };
        span.mask &= self.keep;
        span
    }
}

/// A [`Supply`] of any query.
#[cfg(feature = "parallel")]
pub(super) trait Source: Sync {
    /// Takes up to `len` spans off a range, and returns how many there were.
    fn skip(&self, range: &mut Range<u64>, len: usize) -> usize;
}

/// The spans of a selection, in pieces of at most `grain` entities.
///
/// A position counts the group's rows, up to a multiple of 64, and then the entity indices. A range of
/// them starts and ends where a piece does.
pub(super) struct Supply<D: QueryData, F: QueryFilter> {
    pub(super) selection: Selection<D, F>,
    /// The number of spans of rows.
    rows: usize,
    grain: usize,
}

/// The lowest `count` set bits of a word.
fn keep_lowest(word: u64, count: usize) -> u64 {
    if word.count_ones() as usize <= count {
        return word;
    }
    let run = run_mask(0, count) << word.trailing_zeros();
    if word & run == run { run } else { word & !(0..count).fold(word, |rest, _| rest & rest.wrapping_sub(1)) }
}

impl<D: QueryData, F: QueryFilter> Supply<D, F> {
    pub(super) fn new(selection: Selection<D, F>, grain: usize) -> Self {
        Self {
            selection,
            rows: selection.group().map_or(0, |group| group.owners.len().div_ceil(64)),
            grain: grain.max(1),
        }
    }

    /// The positions of all matches.
    pub(super) fn all(&self) -> Range<u64> {
        let blocks = if self.selection.searches() { self.selection.core.entities.alive.summarized_blocks() } else { 0 };
        // A selection with a range has no group.
        let (start, end) = self.selection.range.unwrap_or((0, u64::MAX));
        start / 64 * 64..end.div_ceil(64).min((self.rows + blocks) as u64) * 64
    }

    /// All spans of a range from the first to the end of its summary word.
    #[inline(always)]
    fn peek(&self, range: &Range<u64>) -> Option<Batch> {
        let (first, end, keep) =
            ((range.start / 64) as usize, range.end.div_ceil(64) as usize, u64::MAX << (range.start % 64));
        if range.is_empty() {
            return None;
        } else if first < self.rows {
            return Some(Batch { rows: true, first, spans: run_mask(0, (end.min(self.rows) - first).min(64)), keep });
        }
        // A range starts within a span only if that has matches, so `keep` applies to no later one.
        let (mut first, end) = (first - self.rows, end - self.rows);
        while first < end {
            let word = self.selection.word(Level::Middle, first / 64);
            let spans = (word >> (first % 64)) & run_mask(0, (end - first).min(64));
            if spans != 0 {
                return Some(Batch { rows: false, first, spans, keep });
            }
            first = self.selection.middle_after(first / 64, 0)?.0 * 64;
        }
        None
    }

    /// Takes the first batch off a range, with at most `len` spans.
    #[inline(always)]
    pub(super) fn take(&self, range: &mut Range<u64>, len: usize) -> Option<Batch> {
        let mut batch = self.peek(range)?;
        if len < 64 || self.grain < 64 {
            batch.spans = keep_lowest(batch.spans, if self.grain < 64 { 1 } else { len });
        }
        let (last, mut rest) = (batch.spans.ilog2() as usize, 0);
        if self.grain < 64 {
            // SAFETY: `peek` made the batch, and `last` is its highest bit.
            let mask = unsafe { batch.span(&self.selection, last) }.mask;
            batch.keep = keep_lowest(mask, self.grain);
            rest = mask & !batch.keep;
        }
        let span = batch.first + last + if batch.rows { 0 } else { self.rows };
        range.start = span as u64 * 64 + u64::from(rest.trailing_zeros());
        Some(batch)
    }
}

#[cfg(feature = "parallel")]
impl<D: QueryData, F: QueryFilter> Source for Supply<D, F> {
    fn skip(&self, range: &mut Range<u64>, len: usize) -> usize {
        let (mut rest, mut skipped) = (range.clone(), 0);
        while skipped < len
            && let Some(batch) = self.take(&mut rest, len - skipped)
        {
            skipped += if batch.spans == u64::MAX { 64 } else { batch.spans.count_ones() as usize };
        }
        *range = rest;
        skipped
    }
}
