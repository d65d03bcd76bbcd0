//! The iterators of a query.

use super::block_loop::{InOrder, Mode, run_span};
use super::selection::Spans;
use super::{At, QueryData, QueryFilter, ReadOnlyData, Selection};
use crate::bits::{first_run, pop_lowest, run_mask};
use core::iter::FusedIterator;
use core::marker::PhantomData;

/// A position among the matches. It is not `Send`, because marks are not atomic.
struct Position<'q, D: QueryData, F: QueryFilter> {
    spans: Spans<D, F>,
    at: Option<At<D>>,
    /// What remains of the span of `at`.
    mask: u64,
    borrow: PhantomData<(&'q (), *const ())>,
}

// SAFETY: read-only data marks nothing, and components are `Sync`.
#[diagnostic::do_not_recommend]
unsafe impl<D: ReadOnlyData, F: QueryFilter> Send for Position<'_, D, F> {}

impl<D: QueryData, F: QueryFilter> Position<'_, D, F> {
    #[inline(always)]
    fn new(selection: Selection<D, F>) -> Self {
        Self { spans: selection.spans(), at: None, mask: 0, borrow: PhantomData }
    }

    /// The span that has the next entity, which `mask` then has too.
    #[inline(always)]
    fn current(&mut self) -> Option<At<D>> {
        if self.mask == 0 {
            let span = self.spans.next()?;
            self.mask = span.mask;
            // SAFETY: the query is borrowed, and the span matches.
            unsafe {
                let at = At::new(self.spans.selection.data, span);
                D::open_marks(at);
                self.at = Some(at);
            }
        }
        // SAFETY: `mask` only becomes non-zero together with `at`.
        Some(unsafe { self.at.unwrap_unchecked() })
    }
}

/// Yields the items of a [`Query`](crate::Query).
pub struct QueryIter<'q, D: QueryData, F: QueryFilter = ()>(Position<'q, D, F>);

impl<D: QueryData, F: QueryFilter> QueryIter<'_, D, F> {
    /// # Safety
    /// The caller has the selection's access for the lifetime of the result.
    #[inline(always)]
    pub(crate) unsafe fn new(selection: Selection<D, F>) -> Self {
        Self(Position::new(selection))
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for QueryIter<'q, D, F> {
    type Item = D::Item<'q>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.0.current()?;
        // SAFETY: each entity is yielded once.
        Some(unsafe { D::item(at, pop_lowest(&mut self.0.mask)) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<A, B: FnMut(A, Self::Item) -> A>(mut self, mut result: A, mut body: B) -> A {
        // A `Mut` may outlive this call, so it cannot mark a word of the block loop.
        while D::LAZY || self.0.mask != 0 {
            let Some(item) = self.next() else { return result };
            result = body(result, item);
        }
        let (view, mut result) = (self.0.spans.selection.data, Some(result));
        let mode = Mode { shared: false, caller_marks_rows: false };
        for span in self.0.spans {
            // SAFETY: each span is visited once. Without `Mut`, an item borrows from the columns
            // alone, so it may live as long as the query. `result` is put back after each call.
            unsafe {
                run_span::<D, InOrder, false>(
                    view,
                    span,
                    mode,
                    #[inline(always)]
                    |_, item| {
                        let item = core::mem::transmute::<D::Item<'_>, D::Item<'q>>(item);
                        let next = body(result.take().unwrap_unchecked(), item);
                        core::mem::forget(result.replace(next));
                    },
                );
            }
        }
        // SAFETY: `result` was put back.
        unsafe { result.unwrap_unchecked() }
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for QueryIter<'_, D, F> {}

/// Yields the slices of a [`Query`](crate::Query).
pub struct Chunks<'q, D: QueryData, F: QueryFilter = ()>(Position<'q, D, F>);

impl<D: QueryData, F: QueryFilter> Chunks<'_, D, F> {
    /// # Safety
    /// The caller has the selection's access for the lifetime of the result.
    #[inline(always)]
    pub(crate) unsafe fn new(selection: Selection<D, F>) -> Self {
        Self(Position::new(selection))
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Chunks<'q, D, F> {
    type Item = D::Chunk<'q>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.0.current()?;
        let (bit, len) = first_run(self.0.mask);
        let len = D::run_len(at, bit, len);
        self.0.mask &= !run_mask(bit, len);
        // SAFETY: each entity is yielded once, and `run_len` admitted the length.
        Some(unsafe { D::chunk(at, bit, len) })
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for Chunks<'_, D, F> {}
