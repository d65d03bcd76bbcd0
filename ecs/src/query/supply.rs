//! Cuts the matches of a query into batches that threads can take.

use super::{QueryData, QueryFilter, Selection, Span};
use crate::bits::{Level, run_mask};
use core::ops::Range;

/// Up to 64 neighbouring spans. Making one reads summaries only, so it is cheap to do under a lock.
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

/// A supply of batches, in the order of the matches.
pub(super) trait Source: Send {
    /// The next batch, of at most `len` spans.
    fn take(&mut self, len: usize) -> Option<Batch>;
    /// Whether more than `count` spans remain.
    #[cfg(feature = "parallel")]
    fn exceeds(&self, count: usize) -> bool;
    /// Keeps the first of `count` shares of what remains, and returns the rest. The shares have
    /// equal numbers of rows and indices, which need not all match.
    #[cfg(feature = "parallel")]
    fn keep_share<'s>(&mut self, count: usize) -> std::boxed::Box<dyn Source + 's>
    where
        Self: 's;
}

/// The spans of a selection, in pieces of at most `grain` entities.
pub(super) struct Supply<D: QueryData, F: QueryFilter> {
    selection: Selection<D, F>,
    rows: Range<usize>,
    blocks: Range<usize>,
    grain: usize,
    /// What earlier pieces have left of the next span.
    keep: u64,
}

/// The lowest `count` set bits of a word.
fn lowest(word: u64, count: usize) -> u64 {
    if word.count_ones() as usize <= count {
        return word;
    }
    word & !(0..count).fold(word, |rest, _| rest & rest.wrapping_sub(1))
}

impl<D: QueryData, F: QueryFilter> Supply<D, F> {
    pub(super) fn new(selection: Selection<D, F>, grain: usize) -> Self {
        let rows = selection.group().map_or(0, |group| group.owners.len().div_ceil(64));
        let blocks = if selection.searches() { selection.core.entities.alive.summarized_blocks() } else { 0 };
        Self { selection, rows: 0..rows, blocks: 0..blocks, grain: grain.max(1), keep: u64::MAX }
    }

    /// All spans from the next one to the end of its summary word.
    fn peek(&mut self) -> Option<Batch> {
        if !self.rows.is_empty() {
            return Some(Batch {
                rows: true,
                first: self.rows.start,
                spans: run_mask(0, self.rows.len().min(64)),
                keep: self.keep,
            });
        }
        while let Range { start, end } = self.blocks
            && start < end
        {
            let middle = start / 64;
            let spans =
                (self.selection.word(Level::Middle, middle) >> (start % 64)) & run_mask(0, (end - start).min(64));
            if spans != 0 {
                return Some(Batch { rows: false, first: start, spans, keep: self.keep });
            }
            self.blocks.start = self.selection.middle_after(middle).map_or(end, |middle| middle * 64);
        }
        None
    }
}

impl<D: QueryData, F: QueryFilter> Source for Supply<D, F> {
    fn take(&mut self, len: usize) -> Option<Batch> {
        let mut batch = self.peek()?;
        batch.spans = lowest(batch.spans, if self.grain < 64 { 1 } else { len });
        let last = batch.spans.ilog2() as usize;
        let mut rest = 0;
        if self.grain < 64 {
            // SAFETY: `peek` made the batch, and `last` is its highest bit.
            let mask = unsafe { batch.span(&self.selection, last) }.mask;
            batch.keep = lowest(mask, self.grain);
            rest = mask & !batch.keep;
        }
        self.keep = if rest == 0 { u64::MAX } else { rest };
        let remaining = if batch.rows { &mut self.rows } else { &mut self.blocks };
        remaining.start = batch.first + last + usize::from(rest == 0);
        Some(batch)
    }

    #[cfg(feature = "parallel")]
    fn exceeds(&self, count: usize) -> bool {
        let (mut ahead, mut seen) = (Self { rows: self.rows.clone(), blocks: self.blocks.clone(), ..*self }, 0);
        while seen <= count
            && let Some(batch) = ahead.take(64)
        {
            seen += batch.spans.count_ones() as usize;
        }
        seen > count
    }

    #[cfg(feature = "parallel")]
    fn keep_share<'s>(&mut self, count: usize) -> std::boxed::Box<dyn Source + 's>
    where
        Self: 's,
    {
        // Rounding up keeps a span that is partly taken in this share.
        let share = (self.rows.len() + self.blocks.len()).div_ceil(count);
        let row_cut = self.rows.start + share.min(self.rows.len());
        let block_cut = self.blocks.start + share.saturating_sub(self.rows.len());
        let rows = row_cut..core::mem::replace(&mut self.rows.end, row_cut);
        let blocks = block_cut..core::mem::replace(&mut self.blocks.end, block_cut);
        std::boxed::Box::new(Self { rows, blocks, keep: u64::MAX, ..*self })
    }
}
