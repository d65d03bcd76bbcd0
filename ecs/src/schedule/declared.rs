//! The traits through which the macros describe schedules to a world.

#![allow(unsafe_code)]

use super::rules::requesting;
use super::states::IN_STATE;
use super::{HasState, Machine, NextState, Pattern, Plan, Shape, Stage, StageKind, Step};
use crate::base::tuples::for_tuples;
use crate::component::Storable;
use crate::query::Fetch;
use crate::store::{Access, Alias, Aliased, Declared, HasResource, Tour, Visit, WorldState};
use crate::system::{Commands, Entry, HasParam, Label, ParamIn, Position, SystemInfo, Turn};
use core::marker::PhantomData;

/// A system or a set that can run in a `W`. Only in a `FUSED` stage does it get the code to run by tiles.
///
/// # Safety
/// Every system in `SHAPE` was made for `W`, and the type's `Visit` sees them in the same order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a system nor a set",
    note = "put `#[system]` on the function, or declare a set with `schedule! {{ set Name {{ .. }} }}`"
)]
pub unsafe trait Node<W, const FUSED: bool = false> {
    /// Its systems and their order.
    const SHAPE: Shape;
}

macro_rules! tuple_node {
    ($($T:ident $n:tt)*) => {
        // SAFETY: a tuple's `Visit` sees its members in order.
        unsafe impl<W, const FUSED: bool, $($T: Node<W, FUSED>),*> Node<W, FUSED> for ($($T,)*) {
            const SHAPE: Shape = Shape::Unordered(&[$($T::SHAPE),*]);
        }
    };
}
tuple_node!();
for_tuples!(tuple_node);

/// A mention of `N` in a `#[fused]` stage.
pub struct Fused<N>(PhantomData<N>);

// SAFETY: it has the systems of `N`.
unsafe impl<W, N: Node<W, true>> Node<W> for Fused<N> {
    const SHAPE: Shape = N::SHAPE;
}

/// The mention of a schedule `S` after `include`.
pub struct StagesOf<S>(PhantomData<S>);

// SAFETY: it has the systems of `S`, which stands for it in a `Visit`.
unsafe impl<W, S: Schedule<W>> Node<W> for StagesOf<S> {
    const SHAPE: Shape = Shape::Head(StageKind::Include, S::STAGES);
}

/// The mention of a state `S` after `transition`.
pub struct Transition<S>(PhantomData<S>);

// SAFETY: it has no system, and its machine checks the type of the world.
unsafe impl<W: HasState<S>, S: PartialEq + Storable> Node<W> for Transition<S> {
    const SHAPE: Shape = Shape::Head(StageKind::Transition(&Machine::of::<W, S>()), &[]);
}

// SAFETY: it has no system.
unsafe impl<W, V, S> Visit<W, V> for Transition<S> {
    const TOUR: Tour<V> = Tour::Empty;
}

/// The condition that the state `S` matches `P`. The blocks of a transition have it too, and run while their value is
/// the current one.
///
/// No system writes a state, so it declares no access. That spares it a slot, and a run the upkeep of that.
pub struct InState<S, P>(PhantomData<(S, P)>);

// SAFETY: it has one system, which was made for `W`.
unsafe impl<W: HasState<S>, const FUSED: bool, S, P: Pattern<S>> Node<W, FUSED> for InState<S, P> {
    const SHAPE: Shape = Shape::System(&SystemInfo {
        label: Label { name: IN_STATE, key: <W as HasResource<S>>::ID as u64, ..Step::BLANK.system.label },
        entry: Entry::Shared(in_state::<W, S, P>),
        decides: true,
        ..*Step::BLANK.system
    });
}

/// # Safety
/// As [`Entry::Shared`] says.
#[inline(always)]
unsafe fn in_state<W: HasState<S>, S, P: Pattern<S>>(state: &WorldState, _: &Turn, _: Position) -> bool {
    const { assert!(W::CATALOG.resources[<W as HasResource<S>>::ID].is_state, "list this type under `states`") };
    // SAFETY: the world is a `W`. Its plans have no writer of a state, and a transition runs alone.
    P::matches(unsafe { state.typed_unchecked::<W>() }.resource::<S>())
}

// SAFETY: it has neither a `Ctx` nor a `Local`.
unsafe impl<W, V, S, P> Visit<W, V> for InState<S, P> {
    const TOUR: Tour<V> = Tour::Empty;
}

// SAFETY: it has the access of `Commands`, and holds what that does.
unsafe impl<W: HasState<S>, S: Storable> ParamIn<W> for NextState<'_, S> {
    const ACCESS: Access = requesting(<W as HasResource<S>>::ID);

    #[inline(always)]
    unsafe fn hold<'w>(fetch: &mut Fetch<'w, W>, context: *mut ()) -> NextState<'w, S> {
        // SAFETY: `fetch` is at a slot for commands.
        NextState::new::<W>(unsafe { <W as HasParam<Commands<'_, W>>>::hold(fetch, context) }.0)
    }
}

/// A schedule that can run in a `W`.
///
/// # Safety
/// As for [`Node`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schedule",
    note = "declare one with `schedule! {{ Name {{ stage update {{ .. }} }} }}`, and name systems and sets in its stages"
)]
pub unsafe trait Schedule<W> {
    /// Its stages.
    const STAGES: &'static [Stage];
}

// SAFETY: it has the stages of that type, as its `Visit` does.
unsafe impl<W, A: Alias<Type: Schedule<W>>> Schedule<W> for Aliased<A> {
    const STAGES: &'static [Stage] = <A::Type as Schedule<W>>::STAGES;
}

/// A world with its schedules and views.
///
/// # Safety
/// Only `world!` implements this. Each plan is at the position of its id, and is the one that [`Runs`] gives.
pub unsafe trait Scheduled: Declared {
    #[doc(hidden)]
    const PLANS: &'static [&'static Plan];
}

/// A world that lists the schedule or view `S`, and can run it with a `C` lent to it.
///
/// ```
/// # use ecs::prelude::*; schedule! { Tick { stage update {} } }
/// fn fast_forward(world: &mut impl ecs::Runs<Tick>, ticks: u32) { (0..ticks).for_each(|_| world.run::<Tick>()); }
/// # world! { struct Game { schedules: [Tick] } } let mut game = Game::default();
/// fast_forward(&mut game, 60);
/// assert_eq!(game.current_tick(), 60);
/// ```
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the schedule `{S}`",
    note = "add `{S}` to `schedules: [..]` or `views: [..]` in its `world!`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: Runs<{S}>`"
)]
pub unsafe trait Runs<S, C = ()>: Declared {
    #[doc(hidden)]
    const PLAN: &'static Plan;
}

/// A world that lists the schedule or view `S`, whatever it must be lent.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the schedule `{S}`",
    note = "add `{S}` to `schedules: [..]` or `views: [..]` in its `world!`"
)]
pub trait Plans<S>: Declared {
    /// Its plan.
    const PLAN: &'static Plan;
}

/// What a `W` can be lent to run `S`. It lets `run_with::<S>` infer the type.
pub trait Context<W, S> {
    /// Runs the schedule.
    fn run(&mut self, world: &mut W);
}

impl<W: Runs<S, C>, S, C> Context<W, S> for C {
    #[inline(always)]
    fn run(&mut self, world: &mut W) {
        super::run::<W, S, C>(world, self);
    }
}
