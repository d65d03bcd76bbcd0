//! Logs the steps of a plan in the world's probe. It writes nothing in the world, and hands out no marks.

#![allow(unsafe_code)]

use super::Plan;
use crate::base::probe::{Counts, Task, Timing};
use crate::change::Tracker;
use crate::store::{Slot, WorldState};
use crate::system::Tiles;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// If the world has a probe, counts what step `at` finds, and times it until the result is dropped.
///
/// # Safety
/// It is that step's turn, and its system has not started. `shared` says whether others are running.
#[inline(always)]
pub(super) unsafe fn start(state: &WorldState, plan: &Plan, at: usize, shared: bool) -> Option<Box<Timing>> {
    // SAFETY: the caller has the turn.
    if state.probe.is_some() { unsafe { start_probed(state, plan, at, shared) } } else { None }
}

#[cold]
unsafe fn start_probed(state: &WorldState, plan: &Plan, at: usize, shared: bool) -> Option<Box<Timing>> {
    let (probe, step) = (state.probe.as_ref()?.upgrade()?, &plan.steps[at]);
    let mut pending = state.schedules[plan.id].slots[step.first_slot..step.end_slot].iter().filter_map(|slot| {
        let Slot::Subscriber { column, position } = **slot else { return None };
        let (view, mut words) = (state.storage.view(column), Vec::new());
        let read = |tracker: &Tracker| {
            let subscriber = &tracker.subscribers[position];
            for (block, present) in view.present().words() {
                let word = present & (subscriber.pending.word(block) | tracker.marks(subscriber.watch).word(block));
                words.resize(block, 0);
                words.push(word & !subscriber.unchanged(view.values(), block, word));
            }
        };
        // SAFETY: the subscriber is this system's, so the plan keeps writers away.
        unsafe { view.peek(shared, read) };
        Some(words)
    });
    let is_counting = probe.is_counting.load(Relaxed);
    let counts =
        if is_counting { super::census::count(state, &step.system.access, &mut pending) } else { Counts::default() };
    Some(timing(Task { probe, step: (plan.id, at) }, counts))
}

#[cold]
fn timing(task: Task, counts: Counts) -> Box<Timing> {
    let mut timing = Box::new(task.start());
    timing.counts = Some(counts);
    timing
}

/// Times an observer, which runs too often for a count.
#[inline(always)]
pub(super) fn start_uncounted(state: &WorldState, plan: &Plan, at: usize) -> Option<Box<Timing>> {
    Some(timing(Task { probe: state.probe.as_ref()?.upgrade()?, step: (plan.id, at) }, Counts::default()))
}

/// As [`start`], for a step of a fused run. The result stands in for `rest`, which goes on with the run.
///
/// # Safety
/// It is the turn of that run, and the step's system has not started.
pub(super) unsafe fn start_fused(
    state: &WorldState,
    plan: &Plan,
    at: usize,
    rest: &mut dyn FnMut(&mut dyn Tiles),
) -> impl FnMut(&mut dyn Tiles) {
    // SAFETY: a run overlaps with no other step, and its earlier systems have written nothing yet.
    let timing = unsafe { start(state, plan, at, false) };
    move |tiles| match &timing {
        Some(timing) => rest(&mut Timed(tiles, &timing.tile_nanos)),
        None => rest(tiles),
    }
}

/// The first systems of a run, and the sum of the times of their tiles.
struct Timed<'a>(&'a mut dyn Tiles, &'a AtomicU64);

fn add_time(nanos: &AtomicU64, work: impl FnOnce()) {
    let start = Instant::now();
    work();
    nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
}

impl Tiles for Timed<'_> {
    fn run(&mut self, tile: u64) {
        add_time(self.1, || self.0.run(tile));
    }

    fn is_shareable(&self) -> bool {
        self.0.is_shareable()
    }

    unsafe fn run_shared(&self, tile: u64) {
        // SAFETY: this is shareable only if those systems are, and the caller has the tile.
        add_time(self.1, || unsafe { self.0.run_shared(tile) });
    }
}
