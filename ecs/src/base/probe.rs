//! The log of who ran when and on which thread, which an inspector has a world keep while somebody is looking.

#![forbid(unsafe_code)]

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::Instant;

/// Later spans count only in the totals.
const MOST_SPANS: usize = 4096;

/// What a system found when it started.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The entities that its loop matches, or else its first query.
    pub matches: Option<usize>,
    /// The values that its `Changed` and `Added` filters report.
    pub changes: Option<usize>,
    /// The values that its loop and its queries can write.
    pub writable: Option<usize>,
}

/// All runs of one system.
#[derive(Clone, Copy, Default)]
pub struct Total {
    /// From start to end, on the thread that called it.
    pub nanos: u64,
    /// In a fused run, the time of its loop and of those before it, on all threads.
    pub tile_nanos: u64,
    /// Those of its last run.
    pub counts: Counts,
}

/// A time in which one thread worked for one system.
#[derive(Clone, Copy)]
pub struct Span {
    /// The position of the schedule in its world, and of the system in the plan.
    pub step: (usize, usize),
    /// Who ran it.
    pub thread: ThreadId,
    /// From when.
    pub start: Instant,
    /// Until when.
    pub end: Instant,
}

/// What has run.
#[derive(Default)]
pub struct Log {
    /// By [`Span::step`].
    pub totals: BTreeMap<(usize, usize), Total>,
    /// In the order in which they ended.
    pub spans: Vec<Span>,
}

/// Where a world writes its log.
#[derive(Default)]
pub struct Probe {
    log: Mutex<Log>,
    /// Whether to take [`Counts`], which cost a pass over the bitsets.
    pub is_counting: AtomicBool,
}

impl Probe {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empties the log.
    pub fn take(&self) -> Log {
        core::mem::take(&mut self.log())
    }
}

/// A system that is running under a probe.
#[derive(Clone)]
pub(crate) struct Task {
    pub(crate) probe: Arc<Probe>,
    pub(crate) step: (usize, usize),
}

std::thread_local! {
    static CURRENT: RefCell<Option<Task>> = const { RefCell::new(None) };
}

impl Task {
    /// The one that this thread works for.
    #[cfg(feature = "parallel")]
    pub(crate) fn current() -> Option<Self> {
        CURRENT.try_with(|current| current.borrow().clone()).ok()?
    }

    /// This thread works for it until the result is dropped.
    pub(crate) fn start(self) -> Timing {
        Timing {
            outer: CURRENT.replace(Some(self)),
            counts: None,
            tile_nanos: AtomicU64::new(0),
            start: Instant::now(),
        }
    }
}

/// A span that has not ended. Those of one thread end in the reverse order of their starts.
pub(crate) struct Timing {
    outer: Option<Task>,
    /// `None` for a thread that helps with a loop of the system.
    pub(crate) counts: Option<Counts>,
    pub(crate) tile_nanos: AtomicU64,
    start: Instant,
}

impl Drop for Timing {
    #[inline(never)]
    fn drop(&mut self) {
        let (start, end, thread) = (self.start, Instant::now(), std::thread::current().id());
        let Some(Task { probe, step }) = CURRENT.replace(self.outer.take()) else { return };
        let mut log = probe.log();
        if let Some(counts) = self.counts {
            let total = log.totals.entry(step).or_default();
            total.nanos += (end - start).as_nanos() as u64;
            total.tile_nanos += self.tile_nanos.load(Relaxed);
            total.counts = counts;
        }
        if log.spans.len() < MOST_SPANS {
            log.spans.push(Span { step, thread, start, end });
        }
    }
}
