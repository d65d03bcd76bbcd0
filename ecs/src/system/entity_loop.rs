//! Fits a per-entity system to the span runner, on one thread or split over several.

#![forbid(unsafe_code)]

use super::Param;
use super::entry::SharedParams;
use crate::base::width::InstructionSet;
use crate::query::{Body, HasData, HasFilter, Loop, QueryData, QueryFilter, Rows, Shortcuts, Style, Task};
use crate::storage::SpanEntities;
use crate::store::{Declared, Store};
use core::marker::PhantomData;

/// The loop of a per-entity system.
pub(super) struct SystemLoop<W, D, F, P>(PhantomData<(W, D, F, P)>);

impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter, P: Param> Style for SystemLoop<W, D, F, P> {
    const ROWS: Rows = if Shortcuts::of::<W, D, F>().group.is_some() { Rows::Apart } else { Rows::Never };
    const LANES: bool = !P::LOOKS_UP;
    /// A body that writes no component has only side effects, such as printing, in which the order shows.
    const ANY_ORDER: bool = !P::ORDERED && !D::IDENTIFIES && (D::EAGER || D::LAZY);
}

/// Calls a system's body with an item and fresh parameters.
pub(super) struct Calls<'a, 'w, P: Param, B> {
    pub(super) body: B,
    pub(super) held: &'a mut P::Held<'w>,
}

impl<D: QueryData, P: Param, B: Fn(D::Item<'_>, P::Item<'_>)> Body<D> for Calls<'_, '_, P, B> {
    #[inline(always)]
    fn call(&mut self, span: &SpanEntities<'_>, bit: usize, item: D::Item<'_>) {
        let params = if const { D::IDENTIFIES && P::GATHERS }
            && let Some(entity) = D::entity_of(&item)
        {
            P::item_for(self.held, span, (entity, bit))
        } else {
            P::item(self.held)
        };
        (self.body)(item, params);
    }

    #[inline(always)]
    fn end_span(&mut self, span: &SpanEntities<'_>) {
        if const { D::IDENTIFIES && P::GATHERS } {
            P::end_span(self.held, span);
        }
    }
}

/// The task of a parallel system.
pub(super) struct Split<'a, 'w, W, P: Param, B> {
    pub(super) store: &'w Store<W>,
    pub(super) held: SharedParams<'a, 'w, P>,
    pub(super) body: B,
}

impl<'w, W, D: QueryData, F: QueryFilter, P: Param, B> Task<'w, D, F> for Split<'_, 'w, W, P, B>
where
    W: Declared + HasData<D> + HasFilter<F>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    type Part = P::Part;
    /// A system's body captures nothing, and its parameters write no column.
    const POSTPONES: bool = false;

    #[inline(always)]
    fn run(&self, set: impl InstructionSet, work: Loop<'_, 'w, D, F>, part: &mut P::Part, _: bool) {
        let calls = Calls::<P, B> { body: self.body, held: &mut self.held.fork(part) };
        work.restate(self.store).run::<SystemLoop<W, D, F, P>>(set, calls);
    }

    fn merge(&self, total: &mut P::Part, part: P::Part) {
        P::append(total, part);
    }
}
