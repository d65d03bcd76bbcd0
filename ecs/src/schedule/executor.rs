//! Runs a plan on the calling thread, as straight-line code with direct calls.

use super::shape::MAX_STEPS;
use super::{Plan, Step};
use crate::cell::Defer;
use crate::change::Role;
use crate::system::{Entry, Frame, ScheduleState};
use crate::world::{Core, Runs};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Which conditions let their systems run. It is on the stack, where an exclusive system cannot reach it.
pub(super) struct Answers([AtomicU32; MAX_STEPS / 32]);

impl Answers {
    const fn new() -> Self {
        Self([const { AtomicU32::new(0) }; MAX_STEPS / 32])
    }

    pub(super) fn admit(&self, plan: &Plan, step: usize) -> bool {
        plan.guards.row(step).all(|condition| self.0[condition / 32].load(Relaxed) & 1 << (condition % 32) != 0)
    }
}

/// One run of a schedule. It holds no reference into the world, which an exclusive system may replace.
pub(super) struct Run<'a> {
    pub(super) frame: Frame,
    pub(super) plan: &'static Plan,
    pub(super) answers: &'a Answers,
}

impl Run<'_> {
    /// Runs a step that does not take the whole world, unless a condition says no.
    ///
    /// # Safety
    /// The steps that it waits for have finished, and those that wait for it have not started.
    #[inline(always)]
    pub(super) unsafe fn call(&self, step: &Step, at: usize) {
        let Entry::Shared(entry) = step.system.entry else { unreachable!("an exclusive system runs alone") };
        if step.guarded && !self.answers.admit(self.plan, at) {
            return;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = step.name, schedule = self.plan.name).entered();
        // SAFETY: the system was made for this world, and the plan allows its access now.
        let answer = unsafe { entry(&self.frame, step.first_slot, self.frame.columns) };
        if step.expects == Some(answer) {
            self.answers.0[at / 32].fetch_or(1 << (at % 32), Relaxed);
        }
    }

    /// # Safety
    /// No other system is running.
    unsafe fn call_exclusive(&mut self, at: usize, entry: unsafe fn(*mut Core)) {
        if !self.answers.admit(self.plan, at) {
            return;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = self.plan.steps[at].name, schedule = self.plan.name).entered();
        let core = self.frame.core;
        // SAFETY: nothing else borrows the world. Whatever world is there afterwards has the same type.
        unsafe {
            let outer = core::mem::replace(&mut (*core).running_at, core.addr());
            let _leave = Defer::new(move || (*core).running_at = outer);
            entry(core);
            self.frame = frame(core, self.plan, self.frame.context);
        }
    }

    /// Runs step `at` of a plan that the optimizer knows, so that all but the call folds away.
    ///
    /// # Safety
    /// The steps before `at` have been given to this function, and `done` is where it left it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn step(&mut self, plan: &Plan, at: usize, done: &mut usize) {
        let Some(step) = plan.steps.get(at) else { return };
        // SAFETY: the steps run in plan order, and none is running between them.
        unsafe {
            #[cfg(feature = "parallel")]
            if step.overlap_end > 0 && state(self.frame.core, plan).pace[at].is_due() {
                self.run_timed(at..step.overlap_end);
                *done = step.overlap_end;
            }
            if at >= *done {
                match step.system.entry {
                    Entry::Shared(_) => self.call(step, at),
                    Entry::Exclusive(entry) => self.call_exclusive(at, entry),
                }
            }
            if let Some(from) = step.settles_from {
                (*self.frame.core).settle(self.plan, from..at + 1);
                self.frame = frame(self.frame.core, plan, self.frame.context);
            }
            if step.ends_stage && !plan.is_view && (*self.frame.core).has_chores {
                (*self.frame.core).between_stages();
                self.frame = frame(self.frame.core, plan, self.frame.context);
            }
        }
    }
}

/// Defines `$name`, which runs `4 * $stride` steps with four calls of `$inner`, or as few as the plan needs.
macro_rules! unroll {
    ($($name:ident $inner:ident $stride:literal)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        unsafe fn $name<W: Runs<S, C>, S, C>(run: &mut Run<'_>, at: usize, done: &mut usize) {
            // SAFETY: the steps are given in order.
            unsafe {
                $inner::<W, S, C>(run, at, done);
                if const { W::PLAN.steps.len() > $stride } {
                    $inner::<W, S, C>(run, at + $stride, done);
                }
                if const { W::PLAN.steps.len() > 2 * $stride } {
                    $inner::<W, S, C>(run, at + 2 * $stride, done);
                }
                if const { W::PLAN.steps.len() > 3 * $stride } {
                    $inner::<W, S, C>(run, at + 3 * $stride, done);
                }
            }
        }
    )*};
}
unroll!(run_4 run_1 1 run_16 run_4 4 run_64 run_16 16 run_256 run_64 64 run_1024 run_256 256 run_4096 run_1024 1024);

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn run_1<W: Runs<S, C>, S, C>(run: &mut Run<'_>, at: usize, done: &mut usize) {
    // SAFETY: same contract.
    unsafe { run.step(W::PLAN, at, done) }
}

/// # Safety
/// `core` is a world that has `plan`, and no system is running while the result lives.
#[inline(always)]
pub(super) unsafe fn state<'w>(core: *mut Core, plan: &Plan) -> &'w mut ScheduleState {
    // SAFETY: same contract.
    unsafe {
        let schedules = &mut (*core).schedules;
        schedules.get_unchecked_mut(plan.id)
    }
}

/// # Safety
/// As for [`state`].
#[inline(always)]
unsafe fn frame(core: *mut Core, plan: &Plan, context: *mut ()) -> Frame {
    // SAFETY: same contract.
    let (slots, wide) = unsafe { (state(core, plan).slots.as_ptr(), (*core).wide) };
    // SAFETY: same contract.
    let columns = unsafe { &(*core).storage.columns }.as_ptr();
    Frame { core, columns, slots, context, shared: false, wide }
}

/// Runs schedule `S` with `context` lent to it.
#[inline(never)]
pub(crate) fn run<W: Runs<S, C>, S, C>(world: &mut W, context: &mut C) {
    static UNASKED: Answers = Answers::new();
    let (plan, core) = (W::PLAN, core::ptr::from_mut(Core::of_mut(world)));
    let asked;
    let answers = if plan.conditional {
        asked = Answers::new();
        &asked
    } else {
        &UNASKED
    };
    // SAFETY: a world is its core, `Runs` vouches for the plan and the context, and all access to
    // the world goes through `core` from here on.
    unsafe {
        if !plan.is_view {
            (*core).begin_tick();
        } else if state(core, plan).role == Role::Asleep {
            (*core).wake(plan.id);
        }
        let on_panic = Defer::new(move || (*core).abandon(plan.id));
        let mut run = Run { frame: frame(core, plan, core::ptr::from_mut(context).cast()), plan, answers };
        run_4096::<W, S, C>(&mut run, 0, &mut 0);
        on_panic.cancel();
    }
}
