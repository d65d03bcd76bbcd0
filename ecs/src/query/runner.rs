//! The loop behind every per-entity system and `for_each`, which takes the spans of the matches to the span runner.

#![allow(unsafe_code)]

use super::matches::Scope;
use super::span_runner::{Anywhere, FinishedRows, Lent, Marking, lend_span, run_span};
use super::{Fetch, HasData, HasFilter, Matches, MatchesOf, QueryData, QueryFilter, Shortcuts, Spans, Style, Window};
use crate::base::blocks::Stripe;
use crate::base::only_if;
use crate::base::width::InstructionSet;
use crate::storage::{Span, SpanEntities};
use crate::store::{Declared, Store};
use core::marker::PhantomData;

/// The entity indices of a tile: those below one word of the summaries.
pub(crate) const TILE: u64 = 4096;

/// What a [`Loop`] calls.
pub(crate) trait Body<D: QueryData> {
    fn call(&mut self, span: &SpanEntities<'_>, bit: usize, item: D::Item<'_>);

    /// Comes after each span that no panic cut short.
    #[inline(always)]
    fn end_span(&mut self, _span: &SpanEntities<'_>) {}
}

impl<D: QueryData, B: FnMut(D::Item<'_>)> Body<D> for B {
    #[inline(always)]
    fn call(&mut self, _: &SpanEntities<'_>, _: usize, item: D::Item<'_>) {
        self(item);
    }
}

/// The right to run the matches of a query once, or those in a window.
pub(crate) struct Loop<'a, 'w, D: QueryData, F: QueryFilter> {
    /// Invariant: its holder has the right to their data, and `marking` suits their columns.
    matches: MatchesOf<'w, D, F>,
    window: Option<Window>,
    marking: Marking<'a, 'w>,
    /// The memory of the next tile that it asks for while it runs.
    ahead: &'a [Stripe<'w>],
    thread: PhantomData<*const ()>,
}

impl<'a, 'w, D: QueryData, F: QueryFilter> Loop<'a, 'w, D, F> {
    /// # Safety
    /// The caller has the right to the data of the matches, and only if `shared` do other threads mark its columns.
    #[inline(always)]
    pub(super) unsafe fn new(matches: MatchesOf<'w, D, F>, shared: bool) -> Self {
        Self { matches, window: None, marking: Marking { shared, ..Marking::ALONE }, ahead: &[], thread: PhantomData }
    }

    /// # Safety
    /// The plan allows the system of `fetch` the access of `D` and `F` in a per-entity loop. Only if it `looks_up`
    /// does the system reach components in another way.
    #[inline(always)]
    pub(crate) unsafe fn fetch<W: Declared + HasData<D> + HasFilter<F>>(
        fetch: &mut Fetch<'w, W>,
        looks_up: bool,
    ) -> Self {
        let marking = Marking { shared: fetch.shared, has_blocks: !fetch.shared && !looks_up, ..Marking::ALONE };
        // SAFETY: the only other systems that mark the same columns meanwhile are such loops, which say `shared` too.
        Self { marking, ..unsafe { Self::new(fetch.matches::<D, F>(), fetch.shared) } }
    }

    /// # Safety
    /// As for [`Loop::new`], for the window and this marking. The caller marks the rows of a group.
    #[inline(always)]
    pub(super) unsafe fn part(matches: MatchesOf<'w, D, F>, window: Window, marking: Marking<'a, 'w>) -> Self {
        Self { matches, window: Some(window), marking, ahead: &[], thread: PhantomData }
    }

    /// Gives up the right to the matches. The guard marks all rows of their group, and must outlive the loop's parts.
    pub(super) fn into_matches(self) -> (MatchesOf<'w, D, F>, bool, Option<FinishedRows<'w, D>>) {
        let Self { matches, marking: Marking { shared, .. }, window: None, .. } = self else {
            unreachable!("a part is not split again")
        };
        let (view, hidden) = (matches.matcher.0, matches.scope.hidden);
        let rows = |group| FinishedRows { view, group, hidden, spans: usize::MAX, shared };
        (matches, shared, matches.scope.group.map(rows))
    }

    /// The same loop with its constants spelled out again, for code that got it through memory.
    #[inline(always)]
    pub(crate) fn restate<W: Declared + HasData<D> + HasFilter<F>>(self, store: &'w Store<W>) -> Self {
        let (Matches { matcher: (_, filter), scope }, data) = (self.matches, <W as HasData<D>>::view(store));
        assert!(core::ptr::eq(scope.state, store.state()) && scope.is_whole());
        let scope = Scope::new(store.state(), store.disabled(), const { Shortcuts::of::<W, D, F>() });
        Self { matches: Matches { matcher: (data, filter), scope }, ..self }
    }

    #[inline(always)]
    pub(crate) fn run<S: Style, Set: InstructionSet, B: Body<D>>(self, set: Set, mut body: B) {
        let mut spans = self.matches.spans(self.window);
        if const { S::ROWS } {
            only_if!(S::ROWS, Self::run_rows::<S, Set, B>, fn(_, _, _, _))(&self, set, &mut spans, &mut body);
        }
        // Nested loops take fewer instructions than the iterator does.
        let mut goes_on = spans.searches();
        while goes_on {
            while let Some(span) = spans.next_candidate() {
                if span.mask != 0 {
                    for stripe in self.ahead {
                        stripe.prefetch(span.block + TILE as usize / 64);
                    }
                    // SAFETY: it is one of the matches, which come once.
                    let entities = unsafe { self.run_span::<S, _, _, false>(set, span, &mut body) };
                    body.end_span(&entities);
                }
            }
            goes_on = spans.next_middle().is_some();
        }
    }

    /// Runs the rows of a group, which must be all that `spans` begins with, and marks them together.
    #[inline(always)]
    fn run_rows<S: Style, Set: InstructionSet, B: Body<D>>(
        &self,
        set: Set,
        spans: &mut Spans<'w, (D::View<'w>, F::View<'w>)>,
        body: &mut B,
    ) {
        let Matches { matcher: (view, _), scope: Scope { group: Some(group), hidden, .. } } = self.matches else {
            return;
        };
        let mut finished = FinishedRows::<D> { view, group, hidden, spans: 0, shared: self.marking.shared };
        while let Some(span) = spans.next_rows() {
            // SAFETY: it is one of the matches, which come once.
            let entities = unsafe { self.run_span::<S, _, _, true>(set, span, body) };
            finished.spans += usize::from(self.window.is_none());
            body.end_span(&entities);
        }
    }

    /// [`Self::run`] with one copy of the body for rows and blocks, which is less code.
    #[inline(always)]
    pub(super) fn run_compact(self, set: impl InstructionSet, mut body: impl Body<D>) {
        for span in self.matches.spans(self.window) {
            // SAFETY: it is one of the matches, which come once.
            let entities = unsafe { self.run_span::<Anywhere, _, _, false>(set, span, &mut body) };
            body.end_span(&entities);
        }
    }

    /// With `ROWS`, the caller marks the span. Each value of that has a closure of its own, and so its own kernels.
    ///
    /// # Safety
    /// The span is one of the matches, and has not been run.
    #[inline(always)]
    unsafe fn run_span<S: Style, Set: InstructionSet, B: Body<D>, const ROWS: bool>(
        &self,
        set: Set,
        span: Span<'w>,
        body: &mut B,
    ) -> SpanEntities<'w> {
        let marking = Marking { skips_rows: ROWS || self.window.is_some(), ..self.marking };
        let entities = SpanEntities(span, &self.matches.scope.state.entities);
        // SAFETY: the invariant gives the right to the matches.
        unsafe {
            run_span::<D, S, _>(
                set,
                self.matches.matcher.0,
                span,
                marking,
                #[inline(always)]
                |bit, item| body.call(&entities, bit, item),
            );
        }
        entities
    }

    /// Calls `body` with the index of each match. It may take the item any number of times, and only then
    /// does that count as written.
    #[inline(always)]
    pub(crate) fn lend(self, mut body: impl FnMut(usize, Lent<'_, 'w, D>)) {
        let view = self.matches.matcher.0;
        for span in self.matches.spans(self.window) {
            // SAFETY: the span is one of the matches, which come once, and the invariant gives the right to them.
            unsafe { lend_span(view, span, self.marking, &mut body) }
        }
    }

    /// Calls `body` with each match and each later one.
    #[inline(always)]
    pub(super) fn run_pairs(self, set: impl InstructionSet, mut body: impl FnMut(D::Item<'_>, D::Item<'_>)) {
        assert!(self.window.is_none() && !self.has_blocks());
        let (view, mut spans) = (self.matches.matcher.0, self.matches.spans(None));
        while let Some(span) = spans.next() {
            let mut rest = span.mask;
            let mut with_later = {
                #[inline(always)]
                |_, mut first: Lent<'_, 'w, D>| {
                    rest &= rest - 1;
                    let mut later = spans.clone();
                    let mut next = if rest != 0 { Some(Span { mask: rest, ..span }) } else { later.next() };
                    while let Some(span) = next {
                        // SAFETY: these matches come after `first`, so the two items are of different entities. A
                        // block is taken whole only if all of it is in this span.
                        unsafe {
                            run_span::<D, Anywhere, _>(
                                set,
                                view,
                                span,
                                self.marking,
                                #[inline(always)]
                                |_, second| {
                                    first.with_item(
                                        #[inline(always)]
                                        |first| body(first, second),
                                    );
                                },
                            );
                        }
                        next = later.next();
                    }
                }
            };
            // SAFETY: the span is one of the matches, and the invariant gives the right to them.
            unsafe { lend_span(view, span, self.marking, &mut with_later) }
        }
    }

    /// The same loop, with what follows from [`Loop::has_blocks`] spelled out.
    #[inline(always)]
    pub(crate) fn over_blocks(self) -> Self {
        assert!(self.has_blocks() && self.marking.postponed.is_none());
        let window = self.window.map(|window| Window { cuts_spans: false, ..window });
        Self { window, marking: Marking { has_blocks: true, postponed: None, ..self.marking }, ..self }
    }

    /// Whether it can use a masked loop.
    #[inline(always)]
    pub(crate) fn has_blocks(&self) -> bool {
        self.marking.has_blocks
    }

    /// # Panics
    /// If a group covers it, or it is a part.
    #[inline(always)]
    pub(crate) fn into_tiles(self, ahead: &'w [Stripe<'w>]) -> TiledLoop<'w, D, F> {
        assert!(self.matches.scope.group.is_none() && self.window.is_none());
        TiledLoop { matches: self.matches, shared: self.marking.shared, has_blocks: self.marking.has_blocks, ahead }
    }
}

/// A [`Loop`] that is run tile by tile.
pub(crate) struct TiledLoop<'w, D: QueryData, F: QueryFilter> {
    matches: MatchesOf<'w, D, F>,
    shared: bool,
    has_blocks: bool,
    ahead: &'w [Stripe<'w>],
}

impl<'w, D: QueryData, F: QueryFilter> TiledLoop<'w, D, F> {
    /// # Safety
    /// While the result lives, no other loop is in that tile, and only `on_threads` is one in another.
    #[inline(always)]
    pub(crate) unsafe fn tile(&self, tile: u64, on_threads: bool) -> Loop<'w, 'w, D, F> {
        let window = Window { start: tile * TILE, end: (tile + 1) * TILE, cuts_spans: false };
        let marking = Marking { shared: self.shared || on_threads, has_blocks: self.has_blocks, ..Marking::ALONE };
        // SAFETY: the caller has the tile to itself, threads mark atomically, and there are no rows.
        let part = unsafe { Loop::part(self.matches, window, marking) };
        Loop { ahead: self.ahead, ..part }
    }
}
