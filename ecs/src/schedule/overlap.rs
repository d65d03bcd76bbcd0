//! Runs the steps of a stage on rayon, along the planned graph, when that pays.
//! The clock decides which thread runs a step, and no result.

#![allow(unsafe_code)]

use super::executor::Run;
use crate::base::threads::{self, Scope};
use crate::store::WorldState;
use core::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::vec::Vec;

struct Node {
    /// Steps that it still waits for.
    waiting: AtomicUsize,
    /// The longest chain of steps before it, in nanoseconds.
    path: AtomicU64,
}

/// Invariant: the world has the plan, and runs these steps alone, none of which takes a `Ctx`.
struct Overlap<'a> {
    state: &'a WorldState,
    run: Run<'a>,
    steps: Range<usize>,
    nodes: Vec<Node>,
    total: AtomicU64,
    longest_path: AtomicU64,
}

// SAFETY: only the pointer to the context is not `Sync`, and none of the steps follows it.
unsafe impl Sync for Overlap<'_> {}

impl<'a> Overlap<'a> {
    fn new(state: &'a WorldState, run: Run<'a>, steps: Range<usize>) -> Self {
        let waits = |at: usize| run.plan.after.row(at).filter(|earlier| steps.contains(earlier)).count();
        let nodes = steps.clone().map(|at| Node { waiting: waits(at).into(), path: 0.into() }).collect();
        Self { state, run, steps, nodes, total: 0.into(), longest_path: 0.into() }
    }

    /// Returns the time of all steps, and that of the longest chain of them.
    fn run(self) -> (Duration, Duration) {
        let is_root = |at: &usize| self.nodes[at - self.steps.start].waiting.load(Ordering::Relaxed) == 0;
        let (this, roots) = (&self, self.steps.clone().skip(1).filter(is_root).collect::<Vec<_>>());
        threads::scope(|scope| {
            roots.into_iter().for_each(|root| scope.spawn(move |scope| this.follow(scope, root)));
            this.follow(scope, this.steps.start);
        })
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        (Duration::from_nanos(self.total.into_inner()), Duration::from_nanos(self.longest_path.into_inner()))
    }

    /// Runs a step that is ready, and then what becomes ready: one step here and the rest on the pool.
    fn follow<'s>(&'s self, scope: &Scope<'s>, first: usize) {
        let (plan, mut next) = (self.run.plan, Some(first));
        while let Some(at) = next.take() {
            let start = Instant::now();
            // SAFETY: the counters release a step only when all that it waits for have finished.
            unsafe { self.run.call(self.state, &plan.steps[at], at) };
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
    /// The world has the plan, and `steps` is one of its runs of overlapping steps.
    #[inline(never)]
    pub(super) unsafe fn run_timed(&self, state: &mut WorldState, steps: Range<usize>) {
        let (plan, head) = (self.plan, steps.start);
        let pace = state.schedules[plan.id].pace[head].run(state.settings.threads, |on_threads| {
            if !on_threads {
                // SAFETY: the world is borrowed mutably, so one step runs at a time.
                steps.for_each(|at| unsafe { self.call(state, &plan.steps[at], at) });
                return None;
            }
            let (slots, mut run) = (plan.steps[head].first_slot..plan.steps[steps.end - 1].end_slot, *self);
            run.turn.shared = true;
            let times = Overlap::new(state, run, steps).run();
            state.deliver(plan.id, slots);
            Some(times)
        });
        state.schedules[plan.id].pace[head] = pace;
    }
}
