//! Lists the entities that match, 64 at a time. Every loop and iterator gets its spans from here.
//! Unsafe code relies on a span having only matches, on no entity being in two, and on the iterator giving no empty one.

#![forbid(unsafe_code)]

use super::{Descent, Matcher, QueryData, QueryFilter, Shortcuts};
use crate::base::bits::{Bits, Level, bit, pop_lowest, run_mask};
use crate::entity::Entity;
use crate::storage::{GroupTable, SectorTable, Span};
use crate::store::WorldState;
use core::ops::Range;

/// The entities that a matcher admits, and where to look for them.
#[derive(Clone, Copy)]
pub(super) struct Matches<'w, M> {
    pub(super) matcher: M,
    pub(super) scope: Scope<'w>,
}

/// The matches of data `D` and filter `F`.
pub(super) type MatchesOf<'w, D, F> = Matches<'w, (<D as QueryData>::View<'w>, <F as QueryFilter>::View<'w>)>;

/// The part of [`Matches`] that is the same for every query. Most of it is constant where the query is known.
#[derive(Clone, Copy)]
pub(super) struct Scope<'w> {
    pub(super) state: &'w WorldState,
    /// The group whose rows come first.
    pub(super) group: Option<&'w GroupTable>,
    searches: bool,
    sector: Option<&'w SectorTable>,
    /// The entity indices to keep to, from and below. With those there is no group.
    range: Option<(u64, u64)>,
    /// The entities that it passes by. With a group, the set has room only if it may have any.
    pub(super) hidden: &'w Bits,
}

/// The part of a loop that one thread runs. A position counts the group's rows, up to a multiple of 64, and then the
/// entity indices.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) start: u64,
    pub(super) end: u64,
    /// Whether it may start or end within a span.
    pub(super) cuts_spans: bool,
}

impl Scope<'_> {
    /// The position of entity index 0.
    #[inline(always)]
    pub(super) fn first_index(&self) -> u64 {
        self.group.map_or(0, |group| group.owners().len().next_multiple_of(64) as u64)
    }

    /// Whether it is not kept to a range.
    #[inline(always)]
    pub(super) fn is_whole(&self) -> bool {
        self.range.is_none()
    }

    /// Whether the entity at an index is hidden from it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn passes_by(&self, index: usize) -> bool {
        self.hidden.has(index)
    }

    /// The positions of all matches.
    pub(super) fn positions(&self) -> Range<u64> {
        let blocks = if self.searches { self.state.entities.alive.summarized_blocks() } else { 0 };
        let ((start, end), last) = (self.range.unwrap_or((0, u64::MAX)), self.first_index() / 64 + blocks as u64);
        start / 64 * 64..end.div_ceil(64).min(last) * 64
    }

    /// The bits of a matcher's middle word that can be living entities within the range.
    #[inline(always)]
    fn allowed<M: Matcher>(&self, middle: usize) -> u64 {
        living::<M>(self.state, Level::Middle, middle) & range_word(self.range, Level::Middle, middle)
    }
}

/// The bits of a matcher's word that can be living entities.
#[inline(always)]
fn living<M: Matcher>(state: &WorldState, level: Level, position: usize) -> u64 {
    if M::REQUIRES { u64::MAX } else { state.entities.alive.level(level, position) }
}

/// A mask of up to 64 rows without those of the entities in a set. A call would cost the loop around it its registers.
#[cfg_attr(not(debug_assertions), inline(always))]
fn rows_outside(set: &Bits, owners: &[Entity], mut mask: u64) -> u64 {
    for (row, owner) in owners.iter().enumerate() {
        if set.has(owner.slot()) {
            mask &= !bit(row);
        }
    }
    mask
}

/// The bits of a word at a level that cover some index of the range; all if there is none.
#[inline(always)]
fn range_word(range: Option<(u64, u64)>, level: Level, position: usize) -> u64 {
    let Some((start, end)) = range else { return u64::MAX };
    let unit = match level {
        Level::Leaf => 1,
        Level::Middle => 64,
        Level::Top => 4096,
    };
    bits_between(start / unit, end.div_ceil(unit), position)
}

#[inline]
fn bits_between(start: u64, end: u64, position: usize) -> u64 {
    let within_word = |bit: u64| bit.saturating_sub(position as u64 * 64).min(64) as usize;
    let (low, high) = (within_word(start), within_word(end));
    if low < high { run_mask(low, high - low) } else { 0 }
}

impl<'w> Scope<'w> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(state: &'w WorldState, disabled: &'w Bits, shortcuts: Shortcuts) -> Self {
        let Shortcuts { group, searches, sector, hides } = shortcuts;
        let group = group.map(
            #[inline(always)]
            |id| &state.storage.groups()[id],
        );
        let sector = sector.map(
            #[inline(always)]
            |id| &state.storage.sectors()[id],
        );
        let hidden = if hides && (group.is_none() || disabled.may_have_any()) { disabled } else { Bits::NONE };
        Self { state, group, searches, sector, range: None, hidden }
    }

    pub(super) fn within(self, start: u64, end: u64) -> Self {
        let (low, high) = self.range.unwrap_or((0, u64::MAX));
        Self { group: None, searches: true, sector: None, range: Some((start.max(low), end.min(high))), ..self }
    }
}

impl<'w, M: Matcher> Matches<'w, M> {
    /// Whether an entity lives at the index and matches.
    #[inline(always)]
    pub(super) fn has_index(&self, index: usize) -> bool {
        self.admits(index) && !self.scope.passes_by(index)
    }

    /// The same, but true also of one that is passed by.
    #[inline(always)]
    pub(super) fn admits(&self, index: usize) -> bool {
        match self.scope.sector {
            Some(sector) => sector.is_whole(index),
            None => {
                let block = index / 64;
                let word = self.matcher.word(Level::Leaf, block) & living::<M>(self.scope.state, Level::Leaf, block);
                let is_within = |(start, end)| (start..end).contains(&(index as u64));
                word & bit(index) != 0 && self.scope.range.is_none_or(is_within)
            }
        }
    }

    /// The spans of a window, or all of them.
    #[inline(always)]
    pub(super) fn spans(self, window: Option<Window>) -> Spans<'w, M> {
        let Self { matcher, scope } = self;
        let mut rows = if let Some(group) = scope.group { group.owners() } else { &[] };
        let (mut row_block, mut indices, mut cuts) = (0, None, [None; 2]);
        if let Some(Window { start, end, cuts_spans }) = window {
            assert!(cuts_spans || (start | end) % 64 == 0);
            let row = |position: u64| position.min(rows.len() as u64) as usize;
            row_block = (start / 64) as usize;
            rows = rows.get(row(start / 64 * 64)..row(end)).unwrap_or_default();
            indices = Some((start.saturating_sub(scope.first_index()), end.saturating_sub(scope.first_index())));
            cuts = if cuts_spans { [Some((start, end)), indices] } else { cuts };
        }
        let middle = if let Some((start, _)) = indices { (start / 4096) as usize } else { 0 };
        let keep = scope.allowed::<M>(middle) & range_word(indices, Level::Middle, middle);
        let is_narrowed = scope.hidden.blocks() != 0 || scope.range.is_some() || cuts[0].is_some();
        let descent = Descent::new(matcher, middle, keep);
        Spans { scope, rows, row_block, descent, later: 0, indices, cuts, is_narrowed }
    }

    /// The index of the match, if there is exactly one.
    pub(super) fn only_index(self) -> Option<usize> {
        let mut spans = self.spans(None);
        let first = spans.next().filter(|first| first.mask.is_power_of_two())?;
        spans.next().is_none().then(|| first.index(first.mask.trailing_zeros() as usize))
    }
}

/// The rows of the covering group, if any, and then the other matches by ascending index. No entity comes twice.
#[derive(Clone)]
pub(super) struct Spans<'w, M> {
    scope: Scope<'w>,
    /// The rows that remain, which start at row `64 * row_block`.
    rows: &'w [Entity],
    row_block: usize,
    descent: Descent<M>,
    /// The bits of a top word that come after the middle word of `descent`, or zero if it has not been read.
    later: u64,
    /// The indices of the window.
    indices: Option<(u64, u64)>,
    /// The rows and the indices of a window that cuts spans.
    cuts: [Option<(u64, u64)>; 2],
    /// Whether a span can lose entities to the cuts, the scope's range or its hidden ones, for one test.
    is_narrowed: bool,
}

impl<'w, M: Matcher> Spans<'w, M> {
    #[inline(always)]
    pub(super) fn matcher(&self) -> M {
        self.descent.matcher()
    }

    /// The number of entities in the spans that remain, if there is no window.
    pub(super) fn entities(mut self) -> usize {
        let rows = if self.scope.hidden.blocks() != 0 { 0 } else { core::mem::take(&mut self.rows).len() };
        rows + self.map(|span| span.mask.count_ones() as usize).sum::<usize>()
    }

    /// True of each of its spans: only a group has rows, and only a search finds blocks.
    #[inline(always)]
    pub(super) fn can_have(&self, span: Span<'_>) -> bool {
        (self.scope.group.is_some() | !span.is_rows()) & (self.scope.searches | span.is_rows())
    }

    /// The next 64 rows of the group. They may all be passed by, which leaves the span empty.
    #[inline(always)]
    pub(super) fn next_rows(&mut self) -> Option<Span<'w>> {
        if self.scope.group.is_none() || self.rows.is_empty() {
            return None;
        }
        let (owners, rest) = self.rows.split_at(self.rows.len().min(64));
        let mut span = Span::rows(self.row_block, owners);
        (self.rows, self.row_block) = (rest, self.row_block + 1);
        if self.is_narrowed {
            core::hint::cold_path();
            span.mask &= range_word(self.cuts[0], Level::Leaf, span.block);
            if self.scope.hidden.blocks() != 0 {
                span.mask = rows_outside(self.scope.hidden, owners, span.mask);
            }
        }
        Some(span)
    }

    /// Whether there can be a match outside the group's rows.
    #[inline(always)]
    pub(super) fn searches(&self) -> bool {
        self.scope.searches
    }

    /// The next block below the current middle word, with the matches that are not among the rows. It may have none.
    #[inline(always)]
    pub(super) fn next_candidate(&mut self) -> Option<Span<'w>> {
        let (block, word) = self.descent.next()?;
        let in_rows = if let Some(group) = self.scope.group { group.members().word(block) } else { 0 };
        let mut mask = word & living::<M>(self.scope.state, Level::Leaf, block) & !in_rows;
        if self.is_narrowed {
            core::hint::cold_path();
            mask &= range_word(self.scope.range, Level::Leaf, block) & range_word(self.cuts[1], Level::Leaf, block);
            mask &= !self.scope.hidden.word(block);
        }
        Some(Span::block(block, mask))
    }

    /// Takes the next blocks that may have a match, as a middle word and its position. It reads summaries only.
    #[cfg(feature = "parallel")]
    pub(super) fn next_summary(&mut self) -> Option<(usize, u64)> {
        while self.scope.searches {
            if let blocks @ 1.. = self.descent.take_blocks() {
                return Some((self.descent.middle(), blocks));
            }
            self.next_middle()?;
        }
        None
    }

    /// Turns to the next middle word that may have a match.
    #[inline(always)]
    pub(super) fn next_middle(&mut self) -> Option<()> {
        let (next, mut end) = (self.descent.middle() + 1, self.scope.state.entities.alive.middles());
        if let Some((_, last)) = self.indices {
            end = end.min(last.div_ceil(4096) as usize);
        }
        if next >= end {
            return None;
        }
        // At most once per 4,096 indices, so the way out is laid straight instead.
        core::hint::cold_path();
        let mut top = next / 64;
        if self.later == 0 {
            (top, self.later) = search_top(self.matcher(), self.scope.state, self.scope.range, next..end);
            if self.later == 0 {
                return None;
            }
        }
        let middle = top * 64 + pop_lowest(&mut self.later);
        let in_window = range_word(self.indices, Level::Middle, middle);
        self.descent.turn_to(middle, self.scope.allowed::<M>(middle) & in_window);
        Some(())
    }
}

/// The first top word with a middle word from the start of `middles` on, and its bits from there. They are zero if the
/// words that cover `middles` have none. All queries of one shape share this code.
#[inline(never)]
fn search_top<M: Matcher>(
    matcher: M,
    state: &WorldState,
    range: Option<(u64, u64)>,
    middles: Range<usize>,
) -> (usize, u64) {
    let mut kept = u64::MAX << (middles.start % 64);
    for top in middles.start / 64..middles.end.div_ceil(64) {
        let allowed = living::<M>(state, Level::Top, top) & range_word(range, Level::Top, top) & kept;
        if let word @ 1.. = matcher.word(Level::Top, top) & allowed {
            return (top, word);
        }
        kept = u64::MAX;
    }
    (0, 0)
}

impl<'w, M: Matcher> Iterator for Spans<'w, M> {
    type Item = Span<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Span<'w>> {
        while let Some(span) = self.next_rows() {
            if span.mask != 0 {
                return Some(span);
            }
        }
        while self.scope.searches {
            while let Some(span) = self.next_candidate() {
                if span.mask != 0 {
                    return Some(span);
                }
            }
            self.next_middle()?;
        }
        None
    }
}
