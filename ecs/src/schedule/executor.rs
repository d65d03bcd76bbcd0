//! Runs a plan on the calling thread, as straight-line code with direct calls.

#![allow(unsafe_code)]

use super::plan::Guards;
use super::shape::MAX_STEPS;
use super::states::Blocks;
use super::{Machine, Plan, Runs, Side, StageKind, Step};
use crate::change::Role;
use crate::store::{Declared, WorldState};
use crate::system::{Entry, Lookahead, Position, Tiles, Turn, finish, run_tiles};
use core::any::Any;
use core::ops::Range;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Which conditions let their systems run. It is on the stack, where an exclusive system cannot reach it.
pub(super) struct Answers([AtomicU32; MAX_STEPS / 32]);

impl Answers {
    const fn new() -> Self {
        Self([const { AtomicU32::new(0) }; MAX_STEPS / 32])
    }

    #[inline(always)]
    fn holds(&self, condition: usize) -> bool {
        self.0[condition / 32].load(Relaxed) & 1 << (condition % 32) != 0
    }

    /// `shared` tells whether other steps may be running.
    #[inline(always)]
    fn set(&self, condition: usize, shared: bool) {
        let (word, bit) = (&self.0[condition / 32], 1 << (condition % 32));
        if shared {
            word.fetch_or(bit, Relaxed);
        } else {
            word.store(word.load(Relaxed) | bit, Relaxed);
        }
    }

    pub(super) fn admit(&self, plan: &Plan, step: usize) -> bool {
        plan.guards.row(step).all(|condition| self.holds(condition))
    }

    /// Lets those of the steps discard that a condition with `else discard` has skipped.
    fn discard(&self, state: &mut WorldState, plan: &Plan, steps: Range<usize>) {
        for condition in plan.discarding.row(0).filter(|&condition| !self.holds(condition)) {
            for at in steps.clone().filter(|&at| plan.guards.has(at, condition)) {
                state.discard_unseen(plan.id, plan.steps[at].first_slot..plan.steps[at].end_slot);
            }
        }
    }
}

/// One run of a schedule, apart from its world.
///
/// Invariant: `turn` has the id of `plan`, and what its systems must be lent.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) turn: Turn,
    pub(super) plan: &'static Plan,
    answers: &'a Answers,
}

impl Run<'_> {
    /// Runs step `at` of the plan, which neither takes the whole world nor is fused, unless a condition says no.
    ///
    /// # Safety
    /// The world has the plan. The steps that this one waits for have finished, and those that wait for it have not
    /// started.
    #[inline(always)]
    pub(super) unsafe fn call(&self, state: &WorldState, step: &Step, at: usize) {
        let Entry::Shared(entry) = step.system.entry else { unreachable!("exclusive and fused systems run alone") };
        let is_admitted = match step.guards {
            Guards::None => true,
            Guards::One(condition) => self.answers.holds(condition.into()),
            Guards::Several => self.answers.admit(self.plan, at),
        };
        if !is_admitted {
            return;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = step.name, schedule = self.plan.name).entered();
        #[cfg(feature = "inspect")]
        // SAFETY: it is this step's turn.
        let _timing = unsafe { super::probing::start(state, self.plan, at, self.turn.shared) };
        // SAFETY: the systems of a world's plan were made for that world, and it is this one's turn.
        let answer = unsafe { entry(state, &self.turn, Position { step: at, first_slot: step.first_slot }) };
        // An index that depends on the answer would keep the optimizer from folding the plan away.
        match step.opens {
            [_, Some(opened)] if answer => self.answers.set(opened.into(), self.turn.shared),
            [Some(opened), _] if !answer => self.answers.set(opened.into(), self.turn.shared),
            _ => {}
        }
    }

    /// Runs those steps of a fused run that no condition skips.
    ///
    /// # Safety
    /// The world has the plan, these steps are one of its runs, and no other step is running.
    #[inline(never)]
    unsafe fn call_fused(&self, state: &WorldState, steps: Range<usize>) {
        let mut admitted = steps.filter(|&at| self.answers.admit(self.plan, at)).peekable();
        let Some(&first) = admitted.peek() else { return };
        // A view stays on the calling thread.
        let key = (!self.plan.is_view).then(|| core::ptr::from_ref(&self.plan.steps[first]).addr());
        let lookahead = Lookahead::new(state, admitted.clone().map(|at| &self.plan.steps[at].system.access));
        // SAFETY: the planner has found that they can share a run. Afterwards they hold nothing.
        unsafe {
            self.link(state, key, lookahead.as_ref(), admitted.clone().enumerate(), &mut ());
            for step in admitted.map(|at| &self.plan.steps[at]) {
                finish(state, &state.schedules[self.plan.id].slots[step.first_slot..step.end_slot], false);
            }
        }
    }

    /// Adds the steps to the earlier ones of their run, and runs them all.
    ///
    /// # Safety
    /// As for [`Run::call_fused`].
    unsafe fn link(
        &self,
        state: &WorldState,
        key: Option<usize>,
        lookahead: Option<&Lookahead<'_>>,
        mut steps: impl Iterator<Item = (usize, usize)> + Clone,
        earlier: &mut dyn Tiles,
    ) {
        let Some((in_run, at)) = steps.next() else { return run_tiles(state, key, earlier) };
        let step = &self.plan.steps[at];
        let Entry::Fused(entry) = step.system.entry else { unreachable!("a fused run has no other step") };
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = step.name, schedule = self.plan.name).entered();
        let position = Position { step: at, first_slot: step.first_slot };
        // SAFETY: the systems of a world's plan were made for that world, and it is the turn of their run.
        unsafe {
            let rest = &mut |tiles: &mut dyn Tiles| self.link(state, key, lookahead, steps.clone(), tiles);
            #[cfg(feature = "inspect")]
            let rest = &mut super::probing::start_fused(state, self.plan, at, rest);
            entry(state, &self.turn, position, lookahead.map_or(&[], |it| it.share(in_run)), earlier, rest)
        }
    }

    /// Whatever world is there afterwards has the same type, and so the same plans.
    fn call_exclusive<W: Declared>(&self, world: &mut W, at: usize, entry: fn(&mut dyn Any, &Turn, Position)) {
        if !self.answers.admit(self.plan, at) {
            return;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = self.plan.steps[at].name, schedule = self.plan.name).entered();
        let state = WorldState::of_mut(world);
        #[cfg(feature = "inspect")]
        // SAFETY: the world is borrowed mutably, so no other step is running.
        let _timing = unsafe { super::probing::start(state, self.plan, at, false) };
        let address = core::ptr::from_mut(state).addr();
        let outer = core::mem::replace(&mut state.running_at, address);
        let mut world = scopeguard::guard(world, |world| WorldState::of_mut(world).running_at = outer);
        entry(&mut **world, &self.turn, Position { step: at, first_slot: self.plan.steps[at].first_slot });
    }
}

/// Runs the steps of `S` in order. Its `run` has the plan of `S`.
struct Executor<'a, W, S, C> {
    world: &'a mut W,
    run: &'a Run<'a>,
    /// The steps before this one have run already, or are skipped.
    done: usize,
    /// The last stretch of steps that a condition has skipped as a whole.
    idle: Range<usize>,
    /// Whether it runs the blocks of a transition, which are otherwise passed by.
    in_transition: bool,
    schedule: core::marker::PhantomData<fn(S, C)>,
}

/// Defines `$name`, which runs `4 * $stride` steps with four calls of `$inner`, or as few as the plan needs.
macro_rules! unroll {
    ($($name:ident $inner:ident $stride:literal)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name(&mut self, at: usize) {
            self.$inner(at);
            if const { W::PLAN.steps.len() > $stride } {
                self.$inner(at + $stride);
            }
            if const { W::PLAN.steps.len() > 2 * $stride } {
                self.$inner(at + 2 * $stride);
            }
            if const { W::PLAN.steps.len() > 3 * $stride } {
                self.$inner(at + 3 * $stride);
            }
        }
    )*};
}

impl<'a, W: Runs<S, C>, S, C> Executor<'a, W, S, C> {
    #[inline(always)]
    fn new(world: &'a mut W, run: &'a Run<'a>, in_transition: bool) -> Self {
        Self { world, run, done: 0, idle: 0..0, in_transition, schedule: core::marker::PhantomData }
    }

    unroll!(run_4 step 1 run_16 run_4 4 run_64 run_16 16 run_256 run_64 64 run_1024 run_256 256 run_4096 run_1024 1024);

    /// Runs step `at` of a plan that the optimizer knows, so that all but the call folds away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self, at: usize) {
        let (plan, run) = (W::PLAN, self.run);
        let Some(step) = plan.steps.get(at) else { return };
        if const { W::PLAN.has_transitions() } {
            match plan.stages[step.stage].kind {
                StageKind::Transition(machine) => return Self::transition(self.world, run, at, machine),
                StageKind::Block(_) if !self.in_transition => return,
                _ => {}
            }
        }
        // SAFETY: `Runs` says that the world has the plan. It is borrowed mutably, so no other step is running.
        unsafe {
            #[cfg(feature = "parallel")]
            if step.overlap_end > 0
                && at >= self.done
                && let state = WorldState::of_mut(self.world)
                && state.schedules[plan.id].pace[at].is_due()
            {
                run.run_timed(state, at..step.overlap_end);
                self.done = step.overlap_end;
            }
            if at >= self.done {
                match step.system.entry {
                    Entry::Shared(_) => run.call(WorldState::of(self.world), step, at),
                    Entry::Fused(_) if step.fused_end > 0 => {
                        run.call_fused(WorldState::of(self.world), at..step.fused_end)
                    }
                    Entry::Fused(_) => {}
                    Entry::Exclusive(entry) => run.call_exclusive(self.world, at, entry),
                }
            }
        }
        if const { W::PLAN.conditional }
            && let end @ 1.. = usize::from(step.skips_to)
            && at >= self.idle.end
            && !run.answers.holds(at)
        {
            (self.done, self.idle) = (self.done.max(end), at + 1..end);
        }
        let state = WorldState::of_mut(self.world);
        if let Some(from) = step.settles_from
            && !(const { W::PLAN.conditional } && self.idle.start <= from && at < self.idle.end)
        {
            state.settle(run.plan, from..at + 1);
        }
        if const { W::PLAN.conditional }
            && let Some(from) = step.discards_from
        {
            run.answers.discard(state, run.plan, from.into()..at + 1);
        }
        if step.ends_stage && !plan.is_view && state.has_chores {
            state.between_stages();
        }
    }

    #[inline(always)]
    fn transition(world: &mut W, run: &Run<'_>, at: usize, machine: &Machine) {
        if run.answers.admit(W::PLAN, at) && (machine.is_due)(WorldState::of_mut(world)) {
            (machine.run)(&mut BlockRunner::<W, S, C> { world, run, head: at, schedule: core::marker::PhantomData });
        }
    }
}

/// Runs the blocks after step `head`. They are rare, so they get a loop and no straight-line code.
struct BlockRunner<'a, W, S, C> {
    world: &'a mut W,
    run: &'a Run<'a>,
    head: usize,
    schedule: core::marker::PhantomData<fn(S, C)>,
}

impl<W: Runs<S, C>, S, C> Blocks for BlockRunner<'_, W, S, C> {
    fn world(&mut self) -> &mut WorldState {
        WorldState::of_mut(self.world)
    }

    fn run(&mut self, side: Side) {
        // The first transition may enter twice, so each pass asks anew.
        let run = Run { answers: &Answers::new(), ..*self.run };
        let mut executor = Executor::<W, S, C>::new(self.world, &run, true);
        for (at, step) in run.plan.steps.iter().enumerate().skip(self.head + 1) {
            match run.plan.stages[step.stage].kind {
                StageKind::Block(own) if own == side => executor.step(at),
                StageKind::Block(_) => {}
                _ => break,
            }
        }
    }
}

/// Runs schedule `S` with `context` lent to it.
#[inline(never)]
pub(crate) fn run<W: Runs<S, C>, S, C>(world: &mut W, context: &mut C) {
    static UNASKED: Answers = Answers::new();
    let (plan, state) = (W::PLAN, WorldState::of_mut(world));
    let asked;
    let answers = if plan.conditional {
        asked = Answers::new();
        &asked
    } else {
        &UNASKED
    };
    state.forget_errors();
    if !plan.is_view {
        state.begin_tick();
    } else if state.schedules[plan.id].role == Role::Asleep {
        state.wake(plan.id);
    }
    let run = &Run {
        turn: Turn { schedule: plan.id, context: core::ptr::from_mut(context).cast(), shared: false },
        plan,
        answers,
    };
    let mut on_panic = scopeguard::guard(world, |world| WorldState::of_mut(world).abandon(W::PLAN.id));
    Executor::<W, S, C>::new(&mut on_panic, run, false).run_4096(0);
    scopeguard::ScopeGuard::into_inner(on_panic);
}
