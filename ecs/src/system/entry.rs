//! Turns a function into a system: its accesses as data, and one monomorphized entry point.

#![allow(unsafe_code)]

use super::edge_loop::{EdgeData, run_edges};
use super::entity_loop::{EntityRun, Parallel};
use super::fused::{self, Link, Tiles};
use super::info::{Outcome, Tiling};
use super::{HasParam, Label, Param, SystemInfo};
use crate::base::blocks::Stripe;
use crate::base::caller::Caller;
use crate::base::cell::SystemCell;
use crate::base::tuner::Tuner;
use crate::base::width::{Baseline, InstructionSet, Loops, dispatch};
use crate::query::{Fetch, HasData, HasFilter, Loop, Query, QueryData, QueryFilter, ReadOnlyData, Shortcuts, With};
use crate::relation::Outgoing;
use crate::store::{Access, Declared, Has, HasRelation, Kind, Slot, WorldState};
use core::any::Any;
use core::marker::PhantomData;

/// How the executor calls a system.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// Returns what a condition decided. The world must be of the type that the system was made for, and it must be
    /// the turn of the system at that position under the plan.
    Shared(unsafe fn(&WorldState, &Turn, Position) -> bool),
    /// Adds a per-entity system to the earlier ones of a fused run, and gives them all to the last argument. The same
    /// must hold, for systems that [can share a run](crate::store::parts_tiles), and [`finish`] must follow.
    Fused(unsafe fn(&WorldState, &Turn, Position, &[Stripe<'_>], &mut dyn Tiles, Link<'_>)),
    /// Takes the whole world. Unsafe code relies on the turn and the position being the system's own.
    Exclusive(fn(&mut dyn Any, &Turn, Position)),
}

/// Where the state of a system is in that of its schedule.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) step: usize,
    pub(crate) first_slot: usize,
}

/// What the executor tells the systems of one run.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub(crate) schedule: usize,
    /// What the run was lent.
    pub(crate) context: *mut (),
    /// Whether other systems may be running.
    pub(crate) shared: bool,
}

/// One kind of system, with its parameters and the closure `B` that calls its function.
trait Recipe<W> {
    const ACCESS: Access;
    /// Whether its entry point has a copy for each instruction set.
    const DISPATCHES: bool = true;
    /// The [`readiness`] of its parameters.
    const READINESS: Option<Readiness> = None;

    /// # Safety
    /// As for [`HasParam::hold`], for all of `ACCESS`, and a value of `B` has existed.
    unsafe fn run(set: impl InstructionSet, fetch: &mut Fetch<'_, W>, turn: &Turn, step: usize) -> bool;
}

/// Tells whether a system is to run. It takes the system's slots, and whether others may be running.
///
/// The world must be of the type that the system was made for, and it must be the system's turn.
type Readiness = unsafe fn(&WorldState, &[SystemCell<Slot>], bool) -> bool;

/// The test for a system whose access ends with that of `P`. Most have none, and no code for it.
const fn readiness<W: HasParam<P>, P: Param>() -> Option<Readiness> {
    if !P::SKIPS {
        return None;
    }
    // SAFETY: the caller has the turn, and the last slots are those of the parameters.
    Some(|state, slots, shared| unsafe {
        let slots = &slots[slots.len() - const { W::ACCESS.slots().0 }..];
        W::is_ready(&mut Fetch::for_system(state.typed_unchecked(), slots, shared))
    })
}

/// Makes a value of a closure type that captures nothing, so that an entry point needs no data.
///
/// # Safety
/// A value of `B` has existed.
#[inline(always)]
pub(super) unsafe fn conjure<B: Copy>() -> B {
    const { assert!(size_of::<B>() == 0, "the body of a system captures nothing") };
    // SAFETY: the type has one value, which is `Copy`.
    unsafe { core::mem::zeroed() }
}

impl Turn {
    /// The `len` slots of a system. Checks would add to the code of each.
    ///
    /// # Safety
    /// The world has the plan of this turn, in which a system has these slots.
    #[inline(always)]
    pub(super) unsafe fn slots<'w>(&self, state: &'w WorldState, first: usize, len: usize) -> &'w [SystemCell<Slot>] {
        // SAFETY: a world gets the slots of each of its plans when it is made.
        unsafe { state.schedules.get_unchecked(self.schedule).slots.get_unchecked(first..first + len) }
    }

    #[inline(always)]
    fn tuner<'w>(&self, state: &'w WorldState, step: usize) -> &'w Tuner {
        &state.schedules[self.schedule].tuners[step]
    }
}

/// # Safety
/// As [`Entry::Shared`] says.
#[inline(always)]
unsafe fn start<W, R: Recipe<W>>(set: impl InstructionSet, state: &WorldState, turn: &Turn, at: Position) -> bool {
    let (len, has_followers) = const { R::ACCESS.slots() };
    // SAFETY: the world is a `W`, and these are the system's slots. All that the run has borrowed is gone by `finish`.
    unsafe {
        let slots = turn.slots(state, at.first_slot, len);
        // It has then consumed nothing, as under a condition that does not hold.
        if const { R::READINESS.is_some() }
            && let Some(is_ready) = R::READINESS
            && !is_ready(state, slots, turn.shared)
        {
            return false;
        }
        let answer = R::run(set, &mut Fetch::for_system(state.typed_unchecked(), slots, turn.shared), turn, at.step);
        if has_followers {
            finish(state, slots, turn.shared);
        }
        answer
    }
}

/// Consumes the changes that a system has seen, and delivers what it has sent unless other systems are running. Then
/// the next reader, or the executor, does so in plan order.
///
/// # Safety
/// The slots are those of a system whose turn it is, and which holds nothing any more.
pub(crate) unsafe fn finish(state: &WorldState, slots: &[SystemCell<Slot>], shared: bool) {
    for slot in slots {
        // SAFETY: the subscriber is this system's, whose look is under way. Without `shared` it has the world to itself.
        unsafe {
            match **slot {
                Slot::Subscriber { column, position } => {
                    state.storage.view(column).end_look(position, state.disabled())
                }
                Slot::Writer { event, position } if !shared => state.events[event].write().merge(Some(position)),
                _ => {}
            }
        }
    }
}

struct Once<N, P, O, B>(PhantomData<(N, P, O, B)>);

impl<N: Loops, W: HasParam<P>, P: Param, O: Outcome, B: Fn((), P::Item<'_>) -> O + Copy> Recipe<W>
    for Once<N, P, O, B>
{
    const ACCESS: Access = W::ACCESS;
    const READINESS: Option<Readiness> = readiness::<W, P>();

    #[inline(always)]
    unsafe fn run(_: impl InstructionSet, fetch: &mut Fetch<'_, W>, turn: &Turn, _: usize) -> bool {
        // SAFETY: the parameters are the whole access.
        let (mut held, body) = unsafe { (W::hold(fetch, turn.context), conjure::<B>()) };
        let outcome = N::Caller::call(body, (), P::item(&mut held));
        P::finish(held);
        outcome.passed()
    }
}

/// A per-entity system. With a `GRAIN` other than zero it is parallel, and its parameters are shareable.
struct Each<N, D, F, P, B, const GRAIN: usize>(PhantomData<(N, D, F, P, B)>);

/// The parameters of a parallel system.
pub(super) struct SharedParams<'a, 'w, P: Param>(&'a P::Held<'w>);

// SAFETY: it is only made of `Shareable` parameters, of which a fork reads nothing that is not `Sync`.
unsafe impl<P: Param> Sync for SharedParams<'_, '_, P> {}

impl<P: Param> SharedParams<'_, '_, P> {
    #[inline(always)]
    pub(super) fn fork<'a>(&'a self, part: &'a mut P::Part) -> P::Held<'a> {
        P::fork(self.0, part)
    }
}

/// What a per-entity system holds for one run.
///
/// # Safety
/// As for [`Recipe::run`] of [`Each`].
#[inline(always)]
unsafe fn fetch_each<'w, N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B: Copy>(
    fetch: &mut Fetch<'w, W>,
    turn: &Turn,
    step: usize,
) -> (EntityRun<'w, N, W, B>, Loop<'w, 'w, D, F>, P::Held<'w>)
where
    W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
{
    // SAFETY: they are fetched in the order of the access, which has the loop as an `Each`.
    let (work, held, body) =
        unsafe { (Loop::<D, F>::fetch(fetch, P::LOOKS_UP), W::hold(fetch, turn.context), conjure::<B>()) };
    let store = fetch.store;
    (EntityRun::new::<D, F, P>(store, &work, || turn.tuner(store.state(), step), body), work, held)
}

impl<N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B, const GRAIN: usize> Recipe<W>
    for Each<N, D, F, P, B, GRAIN>
where
    W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    const ACCESS: Access = Access::All(&[
        Access::Each(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS]),
        <W as HasParam<P>>::ACCESS,
    ]);
    const DISPATCHES: bool = GRAIN == 0;
    const READINESS: Option<Readiness> = readiness::<W, P>();

    #[inline(always)]
    unsafe fn run(set: impl InstructionSet, fetch: &mut Fetch<'_, W>, turn: &Turn, step: usize) -> bool {
        // SAFETY: the caller has the right to all of `ACCESS`.
        let (run, work, mut held) = unsafe { fetch_each::<N, W, D, F, P, B>(fetch, turn, step) };
        if const { GRAIN == 0 } {
            run.run::<D, F, P, _>(set, work, &mut held);
        } else {
            // The system's own buffers are the first part, and go back also after a panic.
            let mut own =
                scopeguard::guard((&mut held, P::Part::default()), |(held, mut part)| P::swap_part(held, &mut part));
            let (held, total) = &mut *own;
            P::swap_part(*held, total);
            work.split::<GRAIN, _>(&Parallel::<N, W, P, B> { run: &run, held: SharedParams(&**held) }, total);
        }
        run.attempt.finish();
        P::finish(held);
        true
    }
}

struct PerEdge<N, E, D, F, T, P, B>(PhantomData<(N, E, D, F, T, P, B)>);

impl<N: Loops, W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param, B> Recipe<W>
    for PerEdge<N, E, D, F, T, P, B>
where
    W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
    B: Fn((E::Item<'_>, D::Item<'_>, T::Item<'_>), P::Item<'_>) + Copy,
{
    const ACCESS: Access = Access::All(&[
        Access::One(E::KIND, <W as HasRelation<E::Relation>>::ID),
        Access::Query(&[
            <W as HasData<D>>::ACCESS,
            <W as HasFilter<F>>::ACCESS,
            Access::One(Kind::With, <W as Has<Outgoing<E::Relation>>>::ID),
        ]),
        Access::Query(&[<W as HasData<T>>::ACCESS]),
        <W as HasParam<P>>::ACCESS,
    ]);
    const READINESS: Option<Readiness> = readiness::<W, P>();

    #[inline(always)]
    unsafe fn run(_: impl InstructionSet, fetch: &mut Fetch<'_, W>, turn: &Turn, _: usize) -> bool {
        let edges = fetch.store.state().edges(<W as HasRelation<E::Relation>>::ID);
        // SAFETY: they are fetched in the order of `ACCESS`, which has the edges, and the sources and targets as queries.
        unsafe {
            let sources = Query::<D, (F, With<Outgoing<E::Relation>>)>::fetch(fetch).into_loop();
            let (targets, mut held, body) = (Query::<T>::fetch(fetch), W::hold(fetch, turn.context), conjure::<B>());
            run_edges::<E, D, _, T>(
                edges,
                sources,
                targets,
                #[inline(always)]
                |edge, source, target| N::Caller::call(body, (edge, source, target), P::item(&mut held)),
            );
            P::finish(held);
        }
        true
    }
}

/// Each constructor takes a value of its closure type, which is what lets the entry point make another.
impl SystemInfo {
    const fn shared<N: Loops, W: Declared, R: Recipe<W>>(label: Label, decides: bool) -> Self {
        // SAFETY: the executor meets the conditions of `Entry::Shared`, for a plan that `ACCESS` went into.
        let entry = Entry::Shared(|state, turn, at| unsafe {
            if const { R::DISPATCHES } {
                dispatch!(N, state.settings.width, set, [state, turn, at], |state, turn, at| start::<W, R>(
                    set, state, turn, at
                ))
            } else {
                start::<W, R>(Baseline::<false>, state, turn, at)
            }
        });
        Self { label, access: R::ACCESS, entry, decides, tiling: Tiling::NotPerEntity }
    }

    const fn per_entity<N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B, const GRAIN: usize>(
        label: Label,
        is_fused: bool,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
        B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
    {
        let mut info = Self::shared::<N, W, Each<N, D, F, P, B, GRAIN>>(label, false);
        if !is_fused {
            return info;
        }
        info.tiling = match GRAIN {
            _ if Shortcuts::of::<W, D, F>().group.is_some() => Tiling::ByRows,
            _ if P::SKIPS && info.access.subscribes() => Tiling::KeepsChanges,
            0 if P::SHAREABLE => Tiling::AnyThread,
            0 => Tiling::OneThread,
            64.. => Tiling::Parallel,
            _ => Tiling::FineGrain,
        };
        if info.tiling.has_tiles() {
            info.entry = Entry::Fused(|state, turn, at, ahead, earlier, link| {
                // SAFETY: the executor meets the conditions of `Entry::Fused`, and these are the slots of an `Each`.
                unsafe {
                    let slots = turn.slots(
                        state,
                        at.first_slot,
                        const { <Each<N, D, F, P, B, 0> as Recipe<W>>::ACCESS.slots().0 },
                    );
                    if const { P::SKIPS }
                        && let Some(is_ready) = const { readiness::<W, P>() }
                        && !is_ready(state, slots, turn.shared)
                    {
                        return link(earlier);
                    }
                    let fetch = &mut Fetch::<W>::for_system(state.typed_unchecked(), slots, turn.shared);
                    let (run, work, mut held) = fetch_each::<N, W, D, F, P, B>(fetch, turn, at.step);
                    link(&mut fused::Linked::<N, W, D, F, P, B>::new(earlier, &run, work.into_tiles(ahead), &mut held));
                    run.attempt.finish();
                    P::finish(held);
                }
            });
        }
        info
    }

    /// A system that runs once.
    pub const fn once<N: Loops, W: Declared + HasParam<P>, P: Param, O: Outcome, B: Fn((), P::Item<'_>) -> O + Copy>(
        label: Label,
        _: B,
    ) -> Self {
        Self::shared::<N, W, Once<N, P, O, B>>(label, O::DECIDES)
    }

    /// A system that runs once per matching entity.
    pub const fn each<N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B>(
        label: Label,
        is_fused: bool,
        _: B,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
        B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
    {
        Self::per_entity::<N, W, D, F, P, B, 0>(label, is_fused)
    }

    /// The same, split over threads in pieces of at most `GRAIN` entities.
    ///
    /// # Safety
    /// Every member of `P` is [`Shareable`](super::Shareable).
    pub const unsafe fn parallel<N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B, const GRAIN: usize>(
        label: Label,
        is_fused: bool,
        _: B,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
        B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
    {
        Self::per_entity::<N, W, D, F, P, B, GRAIN>(label, is_fused)
    }

    /// A system that runs once per edge whose source matches `D` and `F`, and whose target matches `T`.
    pub const fn edges<N: Loops, W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param, B>(
        label: Label,
        _: B,
    ) -> Self
    where
        W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
        B: Fn((E::Item<'_>, D::Item<'_>, T::Item<'_>), P::Item<'_>) + Copy,
    {
        Self::shared::<N, W, PerEdge<N, E, D, F, T, P, B>>(label, false)
    }
}
