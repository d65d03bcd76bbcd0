//! Turns a function into a system: its accesses as data, and one monomorphized entry point.

use super::edge_loop::{EdgeData, Sources, run_edges};
use super::entity_loop::{Calls, Split, SystemLoop};
use super::{Access, Fetch, Frame, HasParam, Kind, Param};
use crate::Outgoing;
use crate::query::block_loop::run_all;
use crate::query::spread::run_split;
use crate::query::width::dispatch;
use crate::query::{HasData, HasFilter, QueryData, QueryFilter, ReadOnlyData, Selection};
use crate::storage::Column;
use crate::world::{Core, Declared, Has, HasRelation, Is};
use core::marker::PhantomData;

/// How the executor calls a system.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// Takes the position of the system's first slot and the frame's columns, which saves a small system
    /// two dependent loads. Returns what a condition decided.
    Shared(unsafe fn(&Frame, usize, *const Column) -> bool),
    /// Takes the whole world.
    Exclusive(unsafe fn(*mut Core)),
}

/// A system, for one world type.
#[derive(Clone, Copy)]
pub struct SystemInfo {
    pub(crate) label: Label,
    pub(crate) access: Access,
    pub(crate) entry: Entry,
    pub(crate) decides: bool,
}

/// What tells a system from others.
#[derive(Clone, Copy)]
pub struct Label {
    /// The key of its state in a save.
    pub name: &'static str,
    /// The path of the module that defines it, which tells it from a namesake.
    pub module: &'static str,
    /// A hash of the place of its definition. Mentions with one key are one step.
    pub key: u64,
    /// The names of its parameters, in the shape of its access. See [`Access::slot_names`].
    pub parameters: &'static str,
    /// Whether it has a generic parameter that shows in none of its accesses, so that only the
    /// spelling of the arguments tells its instances apart.
    pub opaque_generics: bool,
}

/// What a run-once system may return.
#[diagnostic::on_unimplemented(
    message = "a system cannot return `{Self}`",
    note = "return nothing, or `bool` from a run condition; report failures through an event or a resource"
)]
pub trait Outcome {
    /// Whether it is a condition's answer.
    const DECIDES: bool;
    /// The answer.
    fn passed(self) -> bool;
}

impl Outcome for () {
    const DECIDES: bool = false;

    #[inline(always)]
    fn passed(self) -> bool {
        true
    }
}

impl Outcome for bool {
    const DECIDES: bool = true;

    #[inline(always)]
    fn passed(self) -> bool {
        self
    }
}

/// Makes a value of a closure type that captures nothing, so that an entry point needs no data.
///
/// # Safety
/// A value of `B` was passed to the constructor that names the calling entry point.
#[inline(always)]
unsafe fn conjure<B: Copy>() -> B {
    const { assert!(size_of::<B>() == 0, "the body of a system captures nothing") };
    // SAFETY: the type has one value, which exists and is `Copy`.
    unsafe { core::mem::zeroed() }
}

impl SystemInfo {
    /// For each of its slots, the name of the parameter that it belongs to, or nothing if there is none.
    #[cfg(feature = "serde")]
    pub(crate) fn slot_names(&self) -> alloc::vec::Vec<&'static str> {
        let mut names = alloc::vec::Vec::new();
        self.access.slot_names(self.label.parameters, &mut names);
        names
    }

    /// A system that runs once.
    pub const fn once<W: HasParam<P>, P: Param, O: Outcome>(
        label: Label,
        body: impl Fn(P::Item<'_>) -> O + Copy,
    ) -> Self {
        const fn entry<W: HasParam<P>, P: Param, O: Outcome, B: Fn(P::Item<'_>) -> O + Copy>(_: B) -> Entry {
            // SAFETY: the executor calls this for a `W`, under the plan that `ACCESS` went into.
            Entry::Shared(|frame, first_slot, columns| unsafe {
                dispatch!(frame.wide, WIDE, [frame, first_slot, columns], |frame, first_slot, columns| {
                    let mut held = W::hold(&mut Fetch::for_system(frame, first_slot, columns));
                    let outcome = conjure::<B>()(P::item(&mut held));
                    P::finish(held);
                    outcome.passed()
                })
            })
        }
        Self { label, access: W::ACCESS, entry: entry::<W, P, O, _>(body), decides: O::DECIDES }
    }

    const fn per_entity<W, D: QueryData, F: QueryFilter, P: Param>(label: Label, entry: Entry) -> Self
    where
        W: HasData<D> + HasFilter<F> + HasParam<P>,
    {
        let access = const {
            Access::All(&[
                Access::Each(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS]),
                <W as HasParam<P>>::ACCESS,
            ])
        };
        Self { label, access, entry, decides: false }
    }

    /// A system that runs once per matching entity.
    pub const fn each<W, D: QueryData, F: QueryFilter, P: Param + 'static>(
        label: Label,
        body: impl for<'a> Fn(D::Item<'a>, P::Item<'a>) + Copy,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
    {
        const fn entry<W, D: QueryData, F: QueryFilter, P: Param + 'static, B>(_: B) -> Entry
        where
            W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
            B: for<'a> Fn(D::Item<'a>, P::Item<'a>) + Copy,
        {
            // SAFETY: the executor calls this for a `W`, under the plan that the access went into.
            Entry::Shared(|frame, first_slot, columns| unsafe {
                dispatch!(frame.wide, WIDE, [frame, first_slot, columns], |frame, first_slot, columns| {
                    let fetch = &mut Fetch::for_system(frame, first_slot, columns);
                    let (selection, mut held) = (Selection::<D, F>::new::<W>(fetch), <W as HasParam<P>>::hold(fetch));
                    let calls = Calls::<P, B> { body: &conjure(), held: &mut held };
                    run_all::<D, F, SystemLoop<W, D, F, P>, WIDE>(selection, fetch.shared, calls);
                    F::finish(selection.filter);
                    P::finish(held);
                });
                true
            })
        }
        Self::per_entity::<W, D, F, P>(label, entry::<W, D, F, P, _>(body))
    }

    /// The same, split over threads in pieces of at most `GRAIN` entities.
    ///
    /// # Safety
    /// Every member of `P` is [`Shareable`](super::Shareable).
    pub const unsafe fn parallel<W, D: QueryData, F: QueryFilter, P: Param + 'static, const GRAIN: usize>(
        label: Label,
        body: impl for<'a> Fn(D::Item<'a>, P::Item<'a>) + Copy,
    ) -> Self
    where
        W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
    {
        const fn entry<W, D: QueryData, F: QueryFilter, P: Param + 'static, const GRAIN: usize, B>(_: B) -> Entry
        where
            W: Declared + HasData<D> + HasFilter<F> + HasParam<P>,
            B: for<'a> Fn(D::Item<'a>, P::Item<'a>) + Copy,
        {
            // SAFETY: the executor calls this for a `W`, under the plan that the access went into.
            Entry::Shared(|frame, first_slot, columns| unsafe {
                let fetch = &mut Fetch::for_system(frame, first_slot, columns);
                let selection = Selection::<D, F>::new::<W>(fetch);
                let split =
                    Split::<W, P, B> { world: PhantomData, held: <W as HasParam<P>>::hold(fetch), body: conjure() };
                run_split(selection, GRAIN, fetch.shared, &split);
                F::finish(selection.filter);
                P::finish(split.held);
                true
            })
        }
        Self::per_entity::<W, D, F, P>(label, entry::<W, D, F, P, GRAIN, _>(body))
    }

    /// A system that runs once per edge whose source matches `D` and `F`, and whose target matches `T`.
    pub const fn edges<W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param + 'static>(
        label: Label,
        body: impl for<'a> Fn(E::Item<'a>, D::Item<'a>, T::Item<'a>, P::Item<'a>) + Copy,
    ) -> Self
    where
        W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
    {
        const fn entry<W, E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData, P: Param + 'static, B>(
            _: B,
        ) -> Entry
        where
            W: HasRelation<E::Relation> + HasData<D> + HasFilter<F> + HasData<T> + HasParam<P>,
            B: for<'a> Fn(E::Item<'a>, D::Item<'a>, T::Item<'a>, P::Item<'a>) + Copy,
        {
            // SAFETY: the executor calls this for a `W`, under the plan that the access went into.
            // Each item ends with its call.
            Entry::Shared(|frame, first_slot, columns| unsafe {
                dispatch!(frame.wide, WIDE, [frame, first_slot, columns], |frame, first_slot, columns| {
                    let fetch = &mut Fetch::for_system(frame, first_slot, columns);
                    let sources = Sources::<D, F, E::Relation>::new::<W>(fetch);
                    let (targets, mut held) = (Selection::<T, ()>::new::<W>(fetch), <W as HasParam<P>>::hold(fetch));
                    let edges = fetch.core.edges::<E::Relation>(<W as HasRelation<E::Relation>>::ID);
                    run_edges::<E, D, F, T>(
                        edges,
                        sources,
                        targets,
                        #[inline(always)]
                        |edge, source, target| {
                            let held: *mut P::Held = &mut held;
                            conjure::<B>()(edge, source, target, P::item(&mut *held));
                        },
                    );
                    F::finish(sources.filter.0);
                    P::finish(held);
                });
                true
            })
        }
        let access = const {
            Access::All(&[
                Access::One(E::KIND, <W as HasRelation<E::Relation>>::ID),
                Access::Query(&[
                    <W as HasData<D>>::ACCESS,
                    <W as HasFilter<F>>::ACCESS,
                    Access::One(Kind::With, <W as Has<Outgoing<E::Relation>>>::ID),
                ]),
                Access::Query(&[<W as HasData<T>>::ACCESS]),
                <W as HasParam<P>>::ACCESS,
            ])
        };
        Self { label, access, entry: entry::<W, E, D, F, T, P, _>(body), decides: false }
    }

    /// A system that takes the whole world.
    pub const fn exclusive<W: Is<T>, T>(label: Label, body: impl Fn(&mut T) + Copy) -> Self {
        const fn entry<W: Is<T>, T, B: Fn(&mut T) + Copy>(_: B) -> Entry {
            const { assert!(size_of::<W>() == size_of::<Core>(), "a world holds nothing but its store") };
            // SAFETY: the executor passes the core of a `W` that it has borrowed. A field that is as
            // large as its struct is all of it.
            Entry::Exclusive(|core| unsafe { conjure::<B>()(W::itself(&mut *core.cast::<W>())) })
        }
        Self { label, access: Access::NONE, entry: entry::<W, T, _>(body), decides: false }
    }
}
