//! The parallel loop and the reduction of a query.

use super::block_loop::{InOrder, Marker, Mode, run_span};
use super::spread::{Task, Work, run_split};
use super::{At, Query, QueryData, QueryFilter, Span};
use crate::cell::{Defer, Lock};
use alloc::vec::Vec;
use core::cell::{RefCell, UnsafeCell};

/// The arguments of [`Marker::report`], for later.
type Report<D> = (Span, u64, <D as QueryData>::Marks, bool);

/// While threads run, none of them marks a column. On the calling thread the body may reach a second
/// query or a `Mut` of the same column, through a wrapper that checks the thread, and those mark
/// without atomics.
struct ForEach<D: QueryData, B> {
    body: B,
    postponed: UnsafeCell<Vec<Report<D>>>,
    lock: Lock,
}

/// Lists the reports of a batch if it has a list, and otherwise marks at once.
struct Postponing<'a, D: QueryData>(Option<&'a RefCell<Vec<Report<D>>>>, Mode);

impl<D: QueryData> Clone for Postponing<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: QueryData> Copy for Postponing<'_, D> {}

impl<D: QueryData> Marker<D> for Postponing<'_, D> {
    #[inline(always)]
    unsafe fn report(self, at: At<D>, handed: u64, marks: &D::Marks, complete: bool) {
        match self.0 {
            Some(list) => list.borrow_mut().push((at.span, handed, marks.clone(), complete)),
            // SAFETY: same contract.
            None => unsafe { self.1.report(at, handed, marks, complete) },
        }
    }
}

// SAFETY: the body is `Sync`, and `postponed` is only used under the lock.
unsafe impl<D: QueryData, F: QueryFilter, B: Fn(D::Item<'_>) + Sync> Task<D, F> for ForEach<D, B> {
    type Part = ();

    #[inline(always)]
    unsafe fn run<const WIDE: bool>(&self, mut work: Work<D, F>, part: Option<&mut ()>) {
        let (view, reports) = (work.selection.data, RefCell::new(Vec::new()));
        let list = (part.is_some() && D::is_tracked(view)).then_some(&reports);
        let _hand_in = list.map(|list| {
            list.borrow_mut().reserve(64);
            // SAFETY: the lock is held.
            Defer::new(|| self.lock.with(|| unsafe { &mut *self.postponed.get() }.append(&mut list.borrow_mut())))
        });
        while let Some(span) = work.next_span() {
            // SAFETY: same contract.
            unsafe {
                run_span::<D, InOrder, WIDE>(
                    view,
                    span,
                    Postponing(list, work.mode()),
                    #[inline(always)]
                    |_, item| (self.body)(item),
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
                    |_, item| self.add(&mut sum, (self.map)(item)),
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
        let task = ForEach::<D, _> { body, postponed: UnsafeCell::default(), lock: Lock::default() };
        let (view, mode) = (self.selection.data, Mode { shared: false, caller_marks_rows: true });
        // SAFETY: `&mut self` gives the access, and no other system marks what a query writes. The
        // guard runs when the other threads have stopped, by return or by panic.
        unsafe {
            let _mark = Defer::new(|| {
                for (span, handed, marks, complete) in &*task.postponed.get() {
                    mode.report(At::<D>::new(view, *span), *handed, marks, *complete);
                }
            });
            run_split(self.selection, 64, false, &task);
        }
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
