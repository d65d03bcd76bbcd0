//! Runs the steps of a stage on rayon, along the planned graph, when that pays.
//!
//! Steps that may overlap run on the calling thread, and are timed now and then. If they are slow,
//! they move to the pool, and stay there for as long as that saves time. The clock decides which
//! thread runs a step, and no result.

use super::executor::{Run, state};
use crate::pool;
use crate::query::payoff::{Losses, REST, WORTH_THREADS};
use crate::system::{Frame, Slot};
use core::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::vec::Vec;

/// Runs between two timings on the calling thread. The period is prime, so as not to miss every
/// tick of a system that runs every few ticks.
const UNTIMED_RUNS: u8 = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    untimed_runs: u8,
    on_threads: bool,
    losses: Losses,
}

impl Pace {
    #[inline(always)]
    pub(super) fn is_due(&mut self) -> bool {
        let due = self.untimed_runs == 0;
        self.untimed_runs = self.untimed_runs.wrapping_sub(1);
        due
    }
}

struct Node {
    /// Steps that it still waits for.
    waiting: AtomicUsize,
    /// The longest chain of steps before it, in nanoseconds.
    path: AtomicU64,
}

struct Overlap<'a> {
    run: Run<'a>,
    steps: Range<usize>,
    nodes: Vec<Node>,
    total: AtomicU64,
    longest_path: AtomicU64,
}

// SAFETY: the plan orders all steps whose accesses clash, and a step that takes a `Ctx` runs alone.
unsafe impl Sync for Overlap<'_> {}

impl Overlap<'_> {
    /// Runs a step that is ready, and then what becomes ready: one step here and the rest on the pool.
    fn follow<'s>(&'s self, scope: &pool::Scope<'s>, first: usize) {
        let (plan, mut next) = (self.run.plan, Some(first));
        while let Some(at) = next.take() {
            let start = Instant::now();
            // SAFETY: the counters release a step only when all that it waits for have finished.
            unsafe { self.run.call(&plan.steps[at], at) };
            let time = start.elapsed().as_nanos() as u64;
            let path = self.nodes[at - self.steps.start].path.load(Ordering::Relaxed) + time;
            self.total.fetch_add(time, Ordering::Relaxed);
            self.longest_path.fetch_max(path, Ordering::Relaxed);
            for later in (at + 1..self.steps.end).filter(|&later| plan.after.has(later, at)) {
                let node = &self.nodes[later - self.steps.start];
                node.path.fetch_max(path, Ordering::Relaxed);
                if node.waiting.fetch_sub(1, Ordering::AcqRel) == 1 {
                    match next {
                        None => next = Some(later),
                        Some(_) => scope.spawn(move |scope| self.follow(scope, later)),
                    }
                }
            }
        }
    }
}

impl Run<'_> {
    /// Runs steps that may overlap, and decides where they run next time.
    ///
    /// # Safety
    /// All earlier steps have finished, and none of `steps` runs alone.
    #[inline(never)]
    pub(super) unsafe fn run_timed(&mut self, steps: Range<usize>) {
        let (core, plan, head) = (self.frame.core, self.plan, steps.start);
        // SAFETY: same contract; the world is only borrowed here while no step runs.
        unsafe {
            // Should a step panic, the next run comes here again.
            let pace = &mut state(core, plan).pace[head];
            pace.untimed_runs = 0;
            let (on_threads, mut losses, allowed) = (pace.on_threads, pace.losses, pool::HAS_CLOCK && (*core).threads);
            let start = allowed.then(Instant::now);
            let elapsed = || start.map_or(Duration::ZERO, |start| start.elapsed());
            // Asking for the size of the global pool starts it, so that waits until there is work for it.
            let (at_stake, rests) = if on_threads && allowed && rayon::current_num_threads() > 1 {
                let (busy, longest_path) = self.run_on_threads(steps);
                (busy - longest_path, losses.count(elapsed(), busy))
            } else {
                steps.for_each(|at| self.call(&plan.steps[at], at));
                (elapsed(), false)
            };
            let on_threads = at_stake >= WORTH_THREADS && !rests;
            let untimed_runs = match (on_threads, rests) {
                (true, _) => 0,
                (false, true) => REST,
                (false, false) => UNTIMED_RUNS,
            };
            state(core, plan).pace[head] = Pace { untimed_runs, on_threads, losses };
        }
    }

    /// Returns the time of all steps, and that of the longest chain of them.
    unsafe fn run_on_threads(&self, steps: Range<usize>) -> (Duration, Duration) {
        let plan = self.plan;
        let waits = |at: usize| plan.after.row(at).filter(|earlier| steps.contains(earlier)).count();
        let overlap = Overlap {
            run: Run { frame: Frame { shared: true, ..self.frame }, ..*self },
            steps: steps.clone(),
            nodes: steps
                .clone()
                .map(|at| Node { waiting: AtomicUsize::new(waits(at)), path: AtomicU64::new(0) })
                .collect(),
            total: AtomicU64::new(0),
            longest_path: AtomicU64::new(0),
        };
        let shared = &overlap;
        pool::scope(|scope| {
            for root in steps.clone().skip(1).filter(|&at| waits(at) == 0) {
                scope.spawn(move |scope| shared.follow(scope, root));
            }
            shared.follow(scope, steps.start);
        })
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // SAFETY: all steps have finished.
        let core = unsafe { &mut *self.frame.core };
        for slot in plan.steps[steps.start].first_slot..plan.steps[steps.end - 1].end_slot {
            // SAFETY: as above.
            if let Slot::Writer { event, .. } = *unsafe { core.schedules[plan.id].slots[slot].read() } {
                core.events[event].settle();
            }
        }
        (Duration::from_nanos(overlap.total.into_inner()), Duration::from_nanos(overlap.longest_path.into_inner()))
    }
}
