//! Fits a per-entity system to the block loop, on one thread or split over several.

use super::Param;
use crate::query::block_loop::{Body, Style};
use crate::query::spread::{Task, Work};
use crate::query::{HasData, HasFilter, QueryData, QueryFilter, Selection, Span};
use crate::world::Declared;
use core::marker::PhantomData;

/// The loop of a per-entity system.
pub(super) struct SystemLoop<W, D, F, P>(PhantomData<(W, D, F, P)>);

impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter, P: Param> Style for SystemLoop<W, D, F, P> {
    const ROWS: bool = Selection::<D, F>::covering::<W>().is_some();
    const LANES: bool = !P::LOOKS_UP;
    /// A body that writes no component has only side effects, such as printing, in which the order shows.
    const ANY_ORDER: bool = !P::ORDERED && !D::IDENTIFIES && (D::EAGER || D::LAZY);
}

/// The task of a parallel system.
pub(super) struct Split<W, P: Param, B> {
    pub(super) world: PhantomData<W>,
    pub(super) held: P::Held,
    pub(super) body: B,
}

// SAFETY: `SystemInfo::parallel` requires shareable parameters, and the body captures nothing.
unsafe impl<
    W: Declared + HasData<D> + HasFilter<F>,
    D: QueryData,
    F: QueryFilter,
    P: Param + 'static,
    B: for<'a> Fn(D::Item<'a>, P::Item<'a>),
> Task<D, F> for Split<W, P, B>
{
    type Part = P::Part;

    #[inline(always)]
    unsafe fn run<const WIDE: bool>(&self, mut work: Work<D, F>, part: Option<&mut P::Part>) {
        // SAFETY: same contract; each item ends with its call.
        unsafe {
            work.selection = work.selection.restate::<W>();
            let mut calls = Calls::<P, B> { body: &self.body, held: &mut P::fork(&self.held, part) };
            if const { SystemLoop::<W, D, F, P>::ROWS } {
                for span in work.full_rows() {
                    run_calls::<D, F, SystemLoop<W, D, F, P>, WIDE, 0>(&work, span, &mut calls);
                }
            }
            while let Some(span) = work.next_span() {
                run_calls::<D, F, SystemLoop<W, D, F, P>, WIDE, 1>(&work, span, &mut calls);
            }
        }
    }

    unsafe fn merge(&self, part: P::Part) {
        // SAFETY: same contract.
        unsafe { P::merge(&self.held, part) }
    }
}

/// Runs one span of a split loop. `SITE` gives each caller a kernel of its own, as in the block loop.
///
/// # Safety
/// As for [`Work::run`].
#[inline(always)]
unsafe fn run_calls<D: QueryData, F: QueryFilter, S: Style, const WIDE: bool, const SITE: u8>(
    work: &Work<D, F>,
    span: Span,
    body: &mut impl Body<D>,
) {
    // SAFETY: same contract, and this is the sequence that a body expects.
    unsafe {
        body.begin_span(span);
        work.run::<S, WIDE>(
            span,
            #[inline(always)]
            |bit, item| body.call(bit, item),
        );
        body.end_span();
    }
}

/// Calls a system's body with an item and fresh parameters, for one short lifetime.
pub(super) struct Calls<'a, P: Param, B> {
    pub(super) body: &'a B,
    pub(super) held: &'a mut P::Held,
}

impl<D: QueryData, P: Param + 'static, B: for<'a> Fn(D::Item<'a>, P::Item<'a>)> Body<D> for Calls<'_, P, B> {
    #[inline(always)]
    unsafe fn begin_span(&mut self, span: Span) {
        if const { D::IDENTIFIES && P::GATHERS } {
            // SAFETY: same contract.
            unsafe { P::begin_span(self.held, span) }
        }
    }

    #[inline(always)]
    unsafe fn call(&mut self, bit: usize, item: D::Item<'_>) {
        let held: *mut P::Held = self.held;
        // SAFETY: the body accepts any lifetime, so it cannot keep the parameters beyond the call.
        let params = unsafe {
            if const { D::IDENTIFIES && P::GATHERS }
                && let Some(entity) = D::entity_of(&item)
            {
                P::item_for(&mut *held, entity, bit)
            } else {
                P::item(&mut *held)
            }
        };
        (self.body)(item, params);
    }

    #[inline(always)]
    unsafe fn end_span(&mut self) {
        if const { D::IDENTIFIES && P::GATHERS } {
            // SAFETY: same contract.
            unsafe { P::end_span(self.held) }
        }
    }
}
