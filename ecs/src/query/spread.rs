//! Spreads one loop over threads, if the work pays for waking them.
//!
//! The calling thread starts alone and times itself. The clock decides only who runs a span: what
//! the spans produce is merged in their order.

use super::block_loop::{Mode, Style, run_span};
use super::supply::{Batch, Supply};
use super::width::dispatch;
use super::{QueryData, QueryFilter, Selection, Span};
use crate::bits::pop_lowest;
use crate::cell::Defer;
use core::ops::Range;

/// What a split loop does with each batch.
///
/// # Safety
/// `run` with a part uses nothing that another thread's `run` with a part changes.
pub(crate) unsafe trait Task<D: QueryData, F: QueryFilter> {
    /// What a batch on any thread produces.
    type Part: Default + Send;

    /// Runs a batch. Without a part, this is the only thread and the output is in order.
    ///
    /// # Safety
    /// As for [`run_span`], for each span.
    unsafe fn run<const WIDE: bool>(&self, work: Work<D, F>, part: Option<&mut Self::Part>);

    /// Appends a part to the output.
    ///
    /// # Safety
    /// No `run` is under way.
    #[cfg_attr(not(feature = "parallel"), allow(dead_code, reason = "one thread makes no parts"))]
    unsafe fn merge(&self, part: Self::Part);
}

/// A batch, and how to run it.
pub(crate) struct Work<D: QueryData, F: QueryFilter> {
    pub(crate) selection: Selection<D, F>,
    batch: Batch,
    shared: bool,
}

impl<D: QueryData, F: QueryFilter> Work<D, F> {
    /// See [`Batch::take_full_rows`]. They come before those of [`Work::next_span`].
    #[inline(always)]
    pub(crate) fn full_rows(&mut self) -> impl Iterator<Item = Span> + use<D, F> {
        self.batch.take_full_rows(self.selection.group())
    }

    #[inline(always)]
    pub(crate) fn next_span(&mut self) -> Option<Span> {
        while self.batch.spans != 0 {
            let offset = pop_lowest(&mut self.batch.spans);
            // SAFETY: `run_split` pairs a batch with its selection.
            let span = unsafe { self.batch.span(&self.selection, offset) };
            if span.mask != 0 {
                return Some(span);
            }
        }
        None
    }

    /// # Safety
    /// As for [`run_span`]; `span` came from this work.
    #[inline(always)]
    pub(crate) unsafe fn run<S: Style, const WIDE: bool>(&self, span: Span, body: impl FnMut(usize, D::Item<'_>)) {
        // SAFETY: same contract.
        unsafe { run_span::<D, S, WIDE>(self.selection.data, span, self.mode(), body) }
    }

    #[inline(always)]
    pub(super) fn mode(&self) -> Mode {
        Mode { shared: self.shared, caller_marks_rows: true }
    }
}

/// Lets threads share a task, on the word of its unsafe implementation.
struct Shared<'a, T>(&'a T);

// SAFETY: see `Task`.
unsafe impl<T> Sync for Shared<'_, T> {}

/// Runs a task for every match, in pieces of at most `grain` entities.
///
/// # Safety
/// The caller has the selection's access to itself; `shared` says that other systems are running.
pub(crate) unsafe fn run_split<D: QueryData, F: QueryFilter, T: Task<D, F>>(
    selection: Selection<D, F>,
    grain: usize,
    shared: bool,
    task: &T,
) {
    let task = &Shared(task);
    // After a panic it is not known which rows were reached, so all are reported.
    let _mark_rows = Defer::new(|| {
        if let Some(group) = selection.group() {
            // SAFETY: the caller may write these rows, and the other threads have stopped.
            unsafe { D::commit_group(selection.data, &group.members, shared) }
        }
    });
    let supply = Supply::new(selection, grain);
    let run = |mut range: Range<u64>, mut part: Option<&mut T::Part>| {
        let context = &(&supply.selection, task, shared || part.is_some());
        while let Some(batch) = &supply.take(&mut range, 64) {
            let part = part.as_deref_mut();
            // SAFETY: each span is given out once, and marks are atomic when there are several threads.
            unsafe {
                dispatch!(
                    selection.core.wide,
                    WIDE,
                    [context, batch, part],
                    |&(&selection, task, shared), &batch, part| {
                        task.0.run::<WIDE>(Work { selection, batch, shared }, part)
                    }
                )
            }
        }
    };
    #[cfg_attr(not(feature = "parallel"), allow(unused_mut, reason = "only a probe takes from it"))]
    let mut range = supply.all();
    #[cfg(feature = "parallel")]
    if crate::pool::HAS_CLOCK
        && selection.core.threads
        && let key = run_split::<D, F, T> as *const () as usize
        && let Some(batch_len) = selection.core.verdicts.decide(key, &supply, &mut range, &|range| run(range, None))
    {
        // SAFETY: `gather` merges when the threads have finished.
        let merge = |part| unsafe { task.0.merge(part) };
        let run = |range, part: &mut T::Part| run(range, Some(part));
        return selection.core.verdicts.gather(key, &supply, range, batch_len, &run, &merge);
    }
    run(range, None);
}
