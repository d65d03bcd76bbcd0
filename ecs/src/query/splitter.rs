//! Cuts the matches of a query into pieces that threads can take. Unsafe code relies on no entity being in two.

#![forbid(unsafe_code)]

use super::{Matcher, Matches, Window};
use crate::base::bits::run_mask;
use crate::base::threads::Splittable;
use core::ops::Range;

/// Pieces of at most `grain` entities. A range of [positions](Window) starts and ends where a piece does.
pub(super) struct SpanSplitter<'w, M> {
    pub(super) matches: Matches<'w, M>,
    pub(super) grain: usize,
}

/// The lowest `count` set bits of a word.
fn keep_lowest(word: u64, count: usize) -> u64 {
    if word.count_ones() as usize <= count {
        return word;
    }
    let run = run_mask(0, count) << word.trailing_zeros();
    if word & run == run { run } else { word & !(0..count).fold(word, |rest, _| rest & rest.wrapping_sub(1)) }
}

impl<M: Matcher> Splittable for SpanSplitter<'_, M> {
    fn skip(&self, range: &mut Range<u64>, len: usize) -> usize {
        let (first_index, cuts_spans, mut skipped) = (self.matches.scope.first_index(), self.grain < 64, 0);
        let mut spans = self.matches.spans(Some(Window { start: range.start, end: range.end, cuts_spans }));
        if cuts_spans {
            while skipped < len
                && let Some(mut span) = spans.next()
            {
                let start = span.block as u64 * 64 + if span.is_rows() { 0 } else { first_index };
                while span.mask != 0 && skipped < len {
                    span.mask &= !keep_lowest(span.mask, self.grain);
                    (range.start, skipped) = (start + u64::from(span.mask.trailing_zeros()), skipped + 1);
                }
            }
            return skipped;
        }
        // Whole spans are counted from the summaries, so some may turn out to be empty.
        skipped = len.min((first_index.min(range.end).saturating_sub(range.start) / 64) as usize);
        range.start += skipped as u64 * 64;
        while skipped < len
            && let Some((middle, blocks)) = spans.next_summary()
        {
            let taken = if len - skipped < 64 { keep_lowest(blocks, len - skipped) } else { blocks };
            skipped += if taken == u64::MAX { 64 } else { taken.count_ones() as usize };
            range.start = first_index + (middle as u64 * 64 + u64::from(taken.ilog2()) + 1) * 64;
        }
        skipped
    }
}
