//! Turns a function into a system: its accesses as data, and one monomorphized entry point.

#![allow(unsafe_code)]

use super::edge_loop::{EdgeData, run_edges};
use super::entity_loop::{Calls, Split, SystemLoop};
use super::info::Outcome;
use super::{HasParam, Is, Label, Param, SystemInfo};
use crate::base::cell::SystemCell;
use crate::base::width::{Baseline, InstructionSet, dispatch};
use crate::query::{Fetch, HasData, HasFilter, Loop, Query, QueryData, QueryFilter, ReadOnlyData, With};
use crate::relation::Outgoing;
use crate::store::{Access, Declared, Has, HasRelation, Kind, Slot, WorldState};
use core::any::Any;
use core::marker::PhantomData;

/// How the executor calls a system.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// Takes the position of the system's first slot, and returns what a condition decided. The world must be of the
    /// type that the system was made for, and it must be the system's turn under the plan.
    Shared(unsafe fn(&WorldState, &Turn, usize) -> bool),
    /// Takes the whole world.
    Exclusive(fn(&mut dyn Any)),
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

    /// # Safety
    /// As for [`HasParam::hold`], for all of `ACCESS`, and a value of `B` has existed.
    unsafe fn run(set: impl InstructionSet, fetch: &mut Fetch<'_, W>, context: *mut ()) -> bool;
}

/// Makes a value of a closure type that captures nothing, so that an entry point needs no data.
///
/// # Safety
/// A value of `B` has existed.
#[inline(always)]
unsafe fn conjure<B: Copy>() -> B {
    const { assert!(size_of::<B>() == 0, "the body of a system captures nothing") };
    // SAFETY: the type has one value, which is `Copy`.
    unsafe { core::mem::zeroed() }
}

/// # Safety
/// As [`Entry::Shared`] says.
#[inline(always)]
unsafe fn start<W, R: Recipe<W>>(set: impl InstructionSet, state: &WorldState, turn: &Turn, first_slot: usize) -> bool {
    let (len, has_followers) = const { R::ACCESS.slots() };
    let slots = if len == 0 { &[] } else { &state.schedules[turn.schedule].slots[first_slot..][..len] };
    // SAFETY: the world is a `W`, and these are the system's slots. All that the run has borrowed is gone by `finish`.
    unsafe {
        let answer = R::run(set, &mut Fetch::for_system(state.typed_unchecked(), slots, turn.shared), turn.context);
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
unsafe fn finish(state: &WorldState, slots: &[SystemCell<Slot>], shared: bool) {
    for slot in slots {
        // SAFETY: the subscriber is this system's, whose look is under way. Without `shared` it has the world to itself.
        unsafe {
            match **slot {
                Slot::Subscriber { column, position } => state.storage.view(column).end_look(position),
                Slot::Writer { event, position } if !shared => state.events[event].write().merge(Some(position)),
                _ => {}
            }
        }
    }
}

struct Once<P, O, B>(PhantomData<(P, O, B)>);

impl<W: HasParam<P>, P: Param, O: Outcome, B: Fn(P::Item<'_>) -> O + Copy> Recipe<W> for Once<P, O, B> {
    const ACCESS: Access = W::ACCESS;

    #[inline(always)]
    unsafe fn run(_: impl InstructionSet, fetch: &mut Fetch<'_, W>, context: *mut ()) -> bool {
        // SAFETY: the parameters are the whole access.
        let (mut held, body) = unsafe { (W::hold(fetch, context), conjure::<B>()) };
        let outcome = body(P::item(&mut held));
        P::finish(held);
        outcome.passed()
    }
}

/// A per-entity system. With a `GRAIN` other than zero it is parallel, and its parameters are shareable.
struct Each<D, F, P, B, const GRAIN: usize>(PhantomData<(D, F, P, B)>);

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

impl<W, D: QueryData, F: QueryFilter, P: Param, B, const GRAIN: usize> Recipe<W> for Each<D, F, P, B, GRAIN>
where
    W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    const ACCESS: Access = Access::All(&[
        Access::Each(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS]),
        <W as HasParam<P>>::ACCESS,
    ]);
    const DISPATCHES: bool = GRAIN == 0;

    #[inline(always)]
    unsafe fn run(set: impl InstructionSet, fetch: &mut Fetch<'_, W>, context: *mut ()) -> bool {
        // SAFETY: they are fetched in the order of `ACCESS`, which has the loop as an `Each`.
        let (work, mut held, body) = unsafe { (Loop::<D, F>::fetch(fetch), W::hold(fetch, context), conjure::<B>()) };
        if const { GRAIN == 0 } {
            work.run::<SystemLoop<W, D, F, P>>(set, Calls::<P, B> { body, held: &mut held });
        } else {
            // The system's own buffers are the first part, and go back also after a panic.
            let mut own =
                scopeguard::guard((&mut held, P::Part::default()), |(held, mut part)| P::swap_part(held, &mut part));
            let (held, total) = &mut *own;
            P::swap_part(*held, total);
            work.split::<GRAIN, _>(&Split::<W, P, B> { store: fetch.store, held: SharedParams(&**held), body }, total);
        }
        P::finish(held);
        true
    }
}

struct PerEdge<E, D, F, T, P, B>(PhantomData<(E, D, F, T, P, B)>);

impl<W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param, B> Recipe<W> for PerEdge<E, D, F, T, P, B>
where
    W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
    B: Fn(E::Item<'_>, D::Item<'_>, T::Item<'_>, P::Item<'_>) + Copy,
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

    #[inline(always)]
    unsafe fn run(_: impl InstructionSet, fetch: &mut Fetch<'_, W>, context: *mut ()) -> bool {
        let edges = fetch.store.state().edges(<W as HasRelation<E::Relation>>::ID);
        // SAFETY: they are fetched in the order of `ACCESS`, which has the edges, and the sources and targets as queries.
        unsafe {
            let sources = Query::<D, (F, With<Outgoing<E::Relation>>)>::fetch(fetch).into_loop();
            let (targets, mut held, body) = (Query::<T>::fetch(fetch), W::hold(fetch, context), conjure::<B>());
            run_edges::<E, D, _, T>(
                edges,
                sources,
                targets,
                #[inline(always)]
                |edge, source, target| body(edge, source, target, P::item(&mut held)),
            );
            P::finish(held);
        }
        true
    }
}

/// Each constructor takes a value of its closure type, which is what lets the entry point make another.
impl SystemInfo {
    const fn shared<W: Declared, R: Recipe<W>>(label: Label, decides: bool) -> Self {
        // SAFETY: the executor meets the conditions of `Entry::Shared`, for a plan that `ACCESS` went into.
        let entry = Entry::Shared(|state, turn, first_slot| unsafe {
            if const { R::DISPATCHES } {
                dispatch!(state.settings.width, set, [state, turn, first_slot], |state, turn, first_slot| {
                    start::<W, R>(set, state, turn, first_slot)
                })
            } else {
                start::<W, R>(Baseline, state, turn, first_slot)
            }
        });
        Self { label, access: R::ACCESS, entry, decides }
    }

    /// A system that runs once.
    pub const fn once<W: Declared + HasParam<P>, P: Param, O: Outcome, B: Fn(P::Item<'_>) -> O + Copy>(
        label: Label,
        _: B,
    ) -> Self {
        Self::shared::<W, Once<P, O, B>>(label, O::DECIDES)
    }

    /// A system that runs once per matching entity.
    pub const fn each<W, D: QueryData, F: QueryFilter, P: Param, B>(label: Label, _: B) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
        B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
    {
        Self::shared::<W, Each<D, F, P, B, 0>>(label, false)
    }

    /// The same, split over threads in pieces of at most `GRAIN` entities.
    ///
    /// # Safety
    /// Every member of `P` is [`Shareable`](super::Shareable).
    pub const unsafe fn parallel<W, D: QueryData, F: QueryFilter, P: Param, B, const GRAIN: usize>(
        label: Label,
        _: B,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
        B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
    {
        Self::shared::<W, Each<D, F, P, B, GRAIN>>(label, false)
    }

    /// A system that runs once per edge whose source matches `D` and `F`, and whose target matches `T`.
    pub const fn edges<W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param, B>(
        label: Label,
        _: B,
    ) -> Self
    where
        W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
        B: Fn(E::Item<'_>, D::Item<'_>, T::Item<'_>, P::Item<'_>) + Copy,
    {
        Self::shared::<W, PerEdge<E, D, F, T, P, B>>(label, false)
    }

    /// A system that takes the whole world.
    pub const fn exclusive<W: Is<T>, T, B: Fn(&mut T) + Copy>(label: Label, _: B) -> Self {
        let entry = Entry::Exclusive(|world| {
            // SAFETY: this function was given a `B`.
            let body = unsafe { conjure::<B>() };
            body(W::itself(world.downcast_mut().expect("a system runs in the world that it was made for")));
        });
        Self { label, access: Access::NONE, entry, decides: false }
    }
}
