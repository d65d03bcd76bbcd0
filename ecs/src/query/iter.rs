//! The iterators of a query.

#![allow(unsafe_code)]

use super::span_runner::{Anywhere, Marking, run_span};
use super::{At, Query, QueryData, QueryFilter, ReadOnlyData, Spans};
use crate::base::bits::{first_run, run_mask};
use crate::base::cell::{Covariant, Family};
use crate::base::width::Baseline;
use crate::component::refuse_split;
use crate::storage::Span;
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::num::NonZeroU64;

/// A position among the matches of a query, whose access it has taken over.
struct Position<'q, D: QueryData, F: QueryFilter> {
    spans: Spans<'q, (D::View<'q>, F::View<'q>)>,
    /// The view is not kept here, where the optimizer would lose sight of its constants.
    at: Option<(D::Cursor<'q>, Span<'q>)>,
    /// What remains of the span of `at`.
    mask: u64,
    /// Marks are not atomic.
    thread: PhantomData<*const ()>,
}

// SAFETY: read-only data marks nothing, and components are `Sync`.
#[diagnostic::do_not_recommend]
unsafe impl<D: ReadOnlyData, F: QueryFilter> Send for Position<'_, D, F> {}

// SAFETY: views and cursors are covariant, and so is all else in it.
unsafe impl<D: QueryData, F: QueryFilter> Family for Position<'static, D, F> {
    type Of<'q> = Position<'q, D, F>;
}

impl<'q, D: QueryData, F: QueryFilter> Position<'q, D, F> {
    #[inline(always)]
    fn new(query: Query<'q, D, F>) -> Covariant<'q, Position<'static, D, F>> {
        const {
            refuse_split(
                D::SPLIT,
                "loop with `for_each` or a per-entity system, or iterate with `ecs::Copied<T>` in place of `&T`",
            )
        };
        Covariant::new(Self { spans: query.matches().spans(None), at: None, mask: 0, thread: PhantomData })
    }

    /// The span that has the next entity, which `mask` then has too.
    #[inline(always)]
    fn current(&mut self) -> Option<At<'q, D>> {
        // SAFETY: the span is one of `spans`, and this has the query's access. `mask` only becomes non-zero together with `at`.
        unsafe {
            if self.mask == 0 {
                let span = self.spans.next()?;
                (self.at, self.mask) =
                    (Some((At::<D>::prepared(self.spans.matcher().0, span).cursor, span)), span.mask);
            }
            let (cursor, span) = self.at.unwrap_unchecked();
            // Where the query is known, this leaves the code for rows or for blocks alone.
            core::hint::assert_unchecked(self.spans.can_have(span));
            Some(At { view: self.spans.matcher().0, cursor, span })
        }
    }
}

/// Yields the items of a [`Query`].
pub struct QueryIter<'q, D: QueryData, F: QueryFilter = ()>(Covariant<'q, Position<'static, D, F>>);

impl<'q, D: QueryData, F: QueryFilter> QueryIter<'q, D, F> {
    #[inline(always)]
    pub(super) fn new(query: Query<'q, D, F>) -> Self {
        Self(Position::new(query))
    }

    /// The number of items that remain. It takes one step per block of 64, or one in all for an exact group.
    ///
    /// This is no [`ExactSizeIterator`], because `take`, `zip` and `collect` would then count too.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// game.spawn_batch((0..100).map(Health));
    /// let mut units = game.query::<&Health>().into_iter();
    /// units.next();
    /// assert_eq!(units.len(), 99);
    /// ```
    #[must_use]
    #[allow(clippy::len_without_is_empty, reason = "it stands in for `ExactSizeIterator::len`, which has none either")]
    pub fn len(&self) -> usize {
        let position = self.0.get();
        position.mask.count_ones() as usize + position.spans.clone().entities()
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for QueryIter<'q, D, F> {
    type Item = D::Item<'q>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let position = self.0.get_mut();
        let at = position.current()?;
        // SAFETY: the mask has the next entity, which the optimizer does not always see by itself.
        let bit = unsafe { NonZeroU64::new_unchecked(position.mask) }.trailing_zeros() as usize;
        position.mask &= position.mask.wrapping_sub(1);
        // SAFETY: the span is prepared, and each of its entities leaves the mask when it is yielded.
        Some(unsafe { D::item(at, bit) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<A, B: FnMut(A, Self::Item) -> A>(mut self, mut result: A, mut body: B) -> A {
        // A `Mut` may outlive this call, so it cannot mark a word of the span runner.
        while D::LAZY || self.0.get().mask != 0 {
            let Some(item) = self.next() else { return result };
            result = body(result, item);
        }
        let (spans, mut result) = (self.0.get().spans.clone(), Some(result));
        let view = spans.matcher().0;
        // SAFETY: the spans that remain match and have yielded nothing. Without `Mut`, an item borrows from the
        // columns alone, so it may live as long as the query. `result` is put back after each call.
        unsafe {
            for span in spans {
                run_span::<D, Anywhere, _>(
                    Baseline::<false>,
                    view,
                    span,
                    Marking::ALONE,
                    #[inline(always)]
                    |_, item| {
                        let item = core::mem::transmute::<D::Item<'_>, D::Item<'q>>(item);
                        let next = body(result.take().unwrap_unchecked(), item);
                        core::mem::forget(result.replace(next));
                    },
                );
            }
            result.unwrap_unchecked()
        }
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for QueryIter<'_, D, F> {}

/// Yields the slices of a [`Query`].
pub struct Chunks<'q, D: QueryData, F: QueryFilter = ()>(Covariant<'q, Position<'static, D, F>>);

impl<'q, D: QueryData, F: QueryFilter> Chunks<'q, D, F> {
    #[inline(always)]
    pub(super) fn new(query: Query<'q, D, F>) -> Self {
        Self(Position::new(query))
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Chunks<'q, D, F> {
    type Item = D::Chunk<'q>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let position = self.0.get_mut();
        let at = position.current()?;
        let (bit, len) = first_run(position.mask);
        let len = D::run_len(at, bit, len);
        position.mask &= !run_mask(bit, len);
        // SAFETY: the span is prepared, `run_len` admitted the length, and these entities have left the mask.
        Some(unsafe { D::chunk(at, bit, len) })
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for Chunks<'_, D, F> {}
