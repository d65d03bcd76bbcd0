//! Spreads one loop over threads, if the work pays for waking them.
//!
//! The calling thread starts alone and times itself. The clock decides only who runs a span: what
//! the spans produce is merged in their order.

#![allow(unsafe_code)]

use super::span_runner::{Marking, Postponed};
use super::{Loop, QueryData, QueryFilter, Window};
use crate::base::width::{InstructionSet, Loops, dispatch};
use core::cell::RefCell;
use core::ops::Range;

/// What a split loop does with each of its windows.
pub(crate) trait Task<'w, D: QueryData, F: QueryFilter>: Sync {
    /// What a window produces.
    type Part: Default + Send;
    /// What a profile calls it.
    type Name: Loops;

    /// Whether no column may be marked while threads run. On the calling thread a closure of the user's may reach a
    /// second query or a `Mut` of the same column, through a wrapper that checks the thread, and those mark without
    /// atomics.
    #[cfg_attr(not(feature = "parallel"), allow(dead_code, reason = "one thread marks at once"))]
    const POSTPONES: bool;

    /// If it is `alone`, the part is the total, and has what all earlier windows produced.
    fn run(&self, set: impl InstructionSet, work: Loop<'_, 'w, D, F>, part: &mut Self::Part, alone: bool);

    #[cfg_attr(not(feature = "parallel"), allow(dead_code, reason = "one thread makes no parts"))]
    fn merge(&self, total: &mut Self::Part, part: Self::Part);
}

impl<'w, D: QueryData, F: QueryFilter> Loop<'_, 'w, D, F> {
    /// Runs a task for every match, in pieces of at most `GRAIN` entities.
    pub(crate) fn split<const GRAIN: usize, T: Task<'w, D, F>>(self, task: &T, total: &mut T::Part) {
        // After a panic it is not known which rows were reached, so all are marked.
        let has_blocks = self.has_blocks() && GRAIN >= 64;
        let (matches, shared, _rows) = self.into_matches();
        let state = matches.scope.state;
        let run = |range: Range<u64>, part: &mut T::Part, alone: bool, postponed: Option<&RefCell<Postponed<'w>>>| {
            let (context, rest) = (&(matches, task, shared || !alone, alone, has_blocks), &(range, postponed));
            dispatch!(
                T::Name,
                state.settings.width,
                set,
                [context, rest, part],
                |&(matches, task, shared, alone, has_blocks), (range, postponed), part| {
                    let window = Window { start: range.start, end: range.end, cuts_spans: GRAIN < 64 };
                    let marking = Marking {
                        shared,
                        skips_rows: true,
                        has_blocks,
                        postponed: if T::POSTPONES { *postponed } else { None },
                    };
                    // SAFETY: the loop gave up its right, and the splitter hands out each position once. Threads mark
                    // atomically, and not at all if the task `POSTPONES`.
                    task.run(set, unsafe { Loop::part(matches, window, marking) }, part, alone);
                }
            );
        };
        #[cfg_attr(not(feature = "parallel"), allow(unused_mut, reason = "only a probe takes from it"))]
        let mut range = matches.scope.positions();
        #[cfg(feature = "parallel")]
        if crate::base::threads::HAS_CLOCK
            && state.settings.threads
            && let key = Self::split::<GRAIN, T> as *const () as usize
            && let splitter = (super::splitter::SpanSplitter { matches, grain: GRAIN })
            && let Some(batch) = state.loops.decide(key, &splitter, &mut range, &mut |it| run(it, total, true, None))
        {
            let is_tracked = core::cell::Cell::new(false);
            if T::POSTPONES {
                super::written_columns::<D>(matches.matcher.0, |it| is_tracked.update(|any| any || it.is_tracked()));
            }
            // SAFETY: `gather` returns or unwinds only when the threads have stopped, and the loop may write these.
            let writes = is_tracked.get().then(|| unsafe { postponing::Writes::new(shared) });
            let run = |range, part: &mut T::Part| match &writes {
                Some(writes) if T::POSTPONES => {
                    writes.collect(&mut |list| run(Range::clone(&range), part, false, Some(list)))
                }
                _ => run(range, part, false, None),
            };
            return state.loops.gather(key, &splitter, range, batch, &run, &mut |part| task.merge(total, part));
        }
        run(range, total, true, None);
    }
}

#[cfg(feature = "parallel")]
mod postponing {
    use super::{Postponed, RefCell};
    use crate::base::threads::lock;

    /// The writes of all threads, which are marked when this is dropped.
    pub(super) struct Writes<'w>(std::sync::Mutex<Postponed<'w>>, bool);

    impl<'w> Writes<'w> {
        /// # Safety
        /// When it is dropped, the caller may mark what was collected, and only if `shared` do other threads too.
        pub(super) unsafe fn new(shared: bool) -> Self {
            Self(std::sync::Mutex::default(), shared)
        }

        /// Takes what `run` lists, also if it panics.
        pub(super) fn collect(&self, run: &mut dyn FnMut(&RefCell<Postponed<'w>>)) {
            let list = RefCell::new(Postponed::with_capacity(64));
            run(&scopeguard::guard(list, |list| lock(&self.0).append(&mut list.into_inner())));
        }
    }

    impl Drop for Writes<'_> {
        fn drop(&mut self) {
            // SAFETY: the caller of `new` may mark these columns now, and `self.1` says whether others do too.
            lock(&self.0).drain(..).for_each(|(column, span)| unsafe { column.mark_span(span, self.1) });
        }
    }
}
