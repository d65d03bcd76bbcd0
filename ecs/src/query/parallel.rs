//! The parallel loop and the reduction of a query.

use super::block_loop::InOrder;
use super::spread::{Task, Work, run_split};
use super::{Query, QueryData, QueryFilter};
use alloc::vec::Vec;
use core::cell::UnsafeCell;

struct ForEach<B>(B);

// SAFETY: the body is `Sync`, and there is no output.
unsafe impl<D: QueryData, F: QueryFilter, B: Fn(D::Item<'_>) + Sync> Task<D, F> for ForEach<B> {
    type Part = ();

    #[inline(always)]
    unsafe fn run<const WIDE: bool>(&self, mut work: Work<D, F>, _: Option<&mut ()>) {
        while let Some(span) = work.next_span() {
            // SAFETY: same contract.
            unsafe {
                work.run::<InOrder, WIDE>(
                    span,
                    #[inline(always)]
                    |item| self.0(item),
                )
            }
        }
    }

    unsafe fn merge(&self, (): ()) {}
}

struct Reduce<T, M, C> {
    map: M,
    combine: C,
    total: UnsafeCell<Option<T>>,
}

impl<T, M, C: Fn(T, T) -> T> Reduce<T, M, C> {
    #[inline(always)]
    fn add(&self, sum: &mut Option<T>, value: T) {
        *sum = Some(match sum.take() {
            Some(earlier) => (self.combine)(earlier, value),
            None => value,
        });
    }
}

// SAFETY: the closures are `Sync`, and `total` is only used by the calling thread while it is alone.
unsafe impl<D: QueryData, F: QueryFilter, T: Send, M, C> Task<D, F> for Reduce<T, M, C>
where
    M: Fn(D::Item<'_>) -> T + Sync,
    C: Fn(T, T) -> T + Sync,
{
    /// One result per span, so that the grouping does not depend on the batches.
    type Part = Vec<T>;

    #[inline(always)]
    unsafe fn run<const WIDE: bool>(&self, mut work: Work<D, F>, mut part: Option<&mut Vec<T>>) {
        while let Some(span) = work.next_span() {
            let mut sum = None;
            // SAFETY: same contract; without a part, this is the only thread.
            unsafe {
                work.run::<InOrder, WIDE>(
                    span,
                    #[inline(always)]
                    |item| self.add(&mut sum, (self.map)(item)),
                );
                match (&mut part, sum) {
                    (Some(part), sum) => part.extend(sum),
                    (None, Some(sum)) => self.add(&mut *self.total.get(), sum),
                    (None, None) => {}
                }
            }
        }
    }

    unsafe fn merge(&self, part: Vec<T>) {
        // SAFETY: the other threads have finished.
        part.into_iter().for_each(|sum| self.add(unsafe { &mut *self.total.get() }, sum));
    }
}

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// Calls `body` for each match, on the threads of the current rayon pool if there is enough work.
    ///
    /// A panic reaches the caller. Without the `parallel` feature, the calling thread does it all.
    pub fn par_for_each(&mut self, body: impl Fn(D::Item<'_>) + Sync) {
        // SAFETY: `&mut self` gives the access. No other system marks what a query writes.
        unsafe { run_split(self.selection, 64, false, &ForEach(body)) }
    }

    /// Maps each match to a value and combines them, on threads if there is enough work.
    /// `None` if nothing matches.
    ///
    /// Values are combined in order within each block of 64, and then the blocks in order. So the
    /// result is the same on any number of threads, even for sums of floats.
    pub fn par_reduce<T: Send>(
        &self,
        map: impl Fn(<D::ReadOnly as QueryData>::Item<'_>) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Option<T> {
        let task = Reduce { map, combine, total: UnsafeCell::new(None) };
        // SAFETY: `&self` gives the right to read.
        unsafe { run_split(self.selection.read_only(), 64, false, &task) };
        task.total.into_inner()
    }
}
