//! Fits a per-entity system to the span runner, on one thread or split over several.

#![forbid(unsafe_code)]

use super::Param;
use super::entry::SharedParams;
use crate::base::caller::Caller;
use crate::base::only_if;
use crate::base::tuner::{Attempt, Tuner};
use crate::base::width::{HAS_WIDE_CODE, InstructionSet, Loops, Masks};
use crate::query::{Body, HasData, HasFilter, Loop, QueryData, QueryFilter, Shortcuts, Style, Task};
use crate::storage::SpanEntities;
use crate::store::{Declared, Store};
use core::marker::PhantomData;

/// The loop of a per-entity system.
struct SystemLoop<W, D, F, P>(PhantomData<(W, D, F, P)>);

impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter, P: Param> Style for SystemLoop<W, D, F, P> {
    const ROWS: bool = Shortcuts::of::<W, D, F>().group.is_some();
    const LANES: bool = !P::LOOKS_UP;
    /// A body that writes no component has only side effects, such as printing, in which the order shows.
    const ANY_ORDER: bool = !P::ORDERED && !D::IDENTIFIES && (D::EAGER || D::LAZY);
}

/// One run of a per-entity system, which `N` names.
pub(super) struct EntityRun<'w, N, W, B> {
    pub(super) store: &'w Store<W>,
    pub(super) attempt: Attempt<'w>,
    body: B,
    name: PhantomData<fn(N)>,
}

impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter, P: Param> SystemLoop<W, D, F, P> {
    /// Whether it has a masked copy. Nothing but a body that turns numbers into numbers could gain from one. It
    /// takes a split component too: the copy can double a system's build time, and other loops have another order.
    const MASKS: bool =
        HAS_WIDE_CODE && D::SPLIT.is_some() && D::BY_FIELD && Self::ANY_ORDER && Self::LANES && P::SHAREABLE;
}

impl<'w, N: Loops, W: Declared, B: Copy> EntityRun<'w, N, W, B> {
    #[inline(always)]
    pub(super) fn new<D: QueryData, F: QueryFilter, P: Param>(
        store: &'w Store<W>,
        work: &Loop<'_, 'w, D, F>,
        tuner: impl FnOnce() -> &'w Tuner,
        body: B,
    ) -> Self
    where
        W: HasData<D> + HasFilter<F>,
    {
        let attempt = if const { SystemLoop::<W, D, F, P>::MASKS } && work.has_blocks() {
            tuner().attempt(store.state().settings.width)
        } else {
            Attempt::default()
        };
        Self { store, attempt, body, name: PhantomData }
    }

    /// Runs the loop or a part of it, from code that was compiled for `set`.
    #[inline(always)]
    pub(super) fn run<D: QueryData, F: QueryFilter, P: Param, Set: InstructionSet>(
        &self,
        set: Set,
        work: Loop<'_, 'w, D, F>,
        held: &mut P::Held<'_>,
    ) where
        W: HasData<D> + HasFilter<F>,
        B: Fn(D::Item<'_>, P::Item<'_>),
    {
        // Beside a wide copy, the baseline one runs only where there are no masks.
        macro_rules! is_tuned {
            () => {
                const { SystemLoop::<W, D, F, P>::MASKS && Set::WIDE == N::Wide::WIDE }
            };
        }
        if is_tuned!() {
            self.attempt.start();
        }
        // A part that is cut finer than blocks has none, although its loop had.
        if is_tuned!()
            && let Some(masks) = self.attempt.masks
            && work.has_blocks()
        {
            only_if!(SystemLoop::<W, D, F, P>::MASKS, Self::run_with::<D, F, P>, fn(_, _, _, _))(
                self, masks, work, &*held,
            );
        } else {
            let calls = Calls::<N::Caller, P, B> { body: self.body, held, caller: PhantomData };
            work.run::<SystemLoop<W, D, F, P>, _, _>(set, calls);
        }
        if is_tuned!() {
            self.attempt.stop();
        }
    }

    #[inline(always)]
    fn run_with<D: QueryData, F: QueryFilter, P: Param>(
        &self,
        masks: Masks,
        work: Loop<'_, 'w, D, F>,
        held: &P::Held<'_>,
    ) where
        W: HasData<D> + HasFilter<F>,
        B: Fn(D::Item<'_>, P::Item<'_>),
    {
        match masks {
            Masks::Native(set) => self.run_masked::<D, F, P>(set, work, held),
            Masks::Blended(set) => self.run_masked::<D, F, P>(set, work, held),
        }
    }

    #[inline(always)]
    fn run_masked<D: QueryData, F: QueryFilter, P: Param>(
        &self,
        masked: impl InstructionSet,
        work: Loop<'_, 'w, D, F>,
        held: &P::Held<'_>,
    ) where
        W: HasData<D> + HasFilter<F>,
        B: Fn(D::Item<'_>, P::Item<'_>),
    {
        let Self { store, body, .. } = *self;
        let mut part = P::Part::default();
        masked.run::<N, _, _, _, _>(
            store,
            work,
            P::fork(held, &mut part),
            #[inline(always)]
            move |store, work, held| {
                P::anchored(
                    masked,
                    held,
                    #[inline(always)]
                    move |mut held| {
                        let calls = Calls::<N::Caller, P, B> { body, held: &mut held, caller: PhantomData };
                        work.restate(store).over_blocks().run::<SystemLoop<W, D, F, P>, _, _>(masked, calls);
                    },
                );
            },
        );
    }

    /// [`Self::run`] for a loop that has come through memory.
    #[inline(always)]
    pub(super) fn run_part<D: QueryData, F: QueryFilter, P: Param>(
        &self,
        set: impl InstructionSet,
        work: Loop<'_, 'w, D, F>,
        held: &mut P::Held<'_>,
    ) where
        W: HasData<D> + HasFilter<F>,
        B: Fn(D::Item<'_>, P::Item<'_>),
    {
        self.run::<D, F, P, _>(set, work.restate(self.store), held);
    }
}

/// Calls a system's body with an item and fresh parameters.
struct Calls<'a, 'w, C, P: Param, B> {
    body: B,
    held: &'a mut P::Held<'w>,
    caller: PhantomData<C>,
}

impl<C: Caller, D: QueryData, P: Param, B: Fn(D::Item<'_>, P::Item<'_>) + Copy> Body<D> for Calls<'_, '_, C, P, B> {
    #[inline(always)]
    fn call(&mut self, span: &SpanEntities<'_>, bit: usize, item: D::Item<'_>) {
        let params = if const { D::IDENTIFIES && P::GATHERS }
            && let Some(entity) = D::entity_of(&item)
        {
            P::item_for(self.held, span, (entity, bit))
        } else {
            P::item(self.held)
        };
        C::call(self.body, item, params);
    }

    #[inline(always)]
    fn end_span(&mut self, span: &SpanEntities<'_>) {
        if const { D::IDENTIFIES && P::GATHERS } {
            P::end_span(self.held, span);
        }
    }
}

/// The task of a parallel system.
pub(super) struct Parallel<'a, 'w, N, W, P: Param, B> {
    pub(super) run: &'a EntityRun<'w, N, W, B>,
    pub(super) held: SharedParams<'a, 'w, P>,
}

impl<'w, N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B> Task<'w, D, F> for Parallel<'_, 'w, N, W, P, B>
where
    W: Declared + HasData<D> + HasFilter<F>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    type Part = P::Part;
    type Name = N;
    /// A system's body captures nothing, and its parameters write no column.
    const POSTPONES: bool = false;

    #[inline(always)]
    fn run(&self, set: impl InstructionSet, work: Loop<'_, 'w, D, F>, part: &mut P::Part, _: bool) {
        self.run.run_part::<D, F, P>(set, work, &mut self.held.fork(part));
    }

    fn merge(&self, total: &mut P::Part, part: P::Part) {
        P::append(total, part);
    }
}
