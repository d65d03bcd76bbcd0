//! Systems that take the whole world, and the parameters that they can have beside it.

#![allow(unsafe_code)]

use super::entry::conjure;
use super::{Entry, HasParam, Is, Label, Param, Position, SystemInfo, Tiling, Turn, finish};
use crate::query::Fetch;
use crate::store::{Access, Declared, Store, SystemError, WorldState};
use core::marker::PhantomData;

/// The ordinary parameters `P` of a system that takes the whole world `W`, such as a `Local`, an `EventReader` or a
/// tuple of them. They borrow from the world, so [`with`](Self::with) lends them for one closure at a time.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); struct Summon(i32);
/// #[system]
/// fn summon(game: &mut Game, mut params: ecs::Params<Game, EventReader<Summon>>) {
///     while let Some(points) = params.with(game, |mut calls| calls.read().next().map(|call| call.0)) {
///         game.spawn(Health(points));
///     }
/// }
/// # schedule! { Tick { stage update { summon } } }
/// # world! { struct Game { components: [Health], events: [Summon], schedules: [Tick] } } let mut game = Game::default();
/// game.send(Summon(10));
/// (0..2).for_each(|_| game.run::<Tick>());
/// assert_eq!(game.len(), 1);
/// ```
pub struct Params<'a, W, P> {
    /// Invariant: a `W` has the plan of this turn, in which the system at `at` has the access of `P` and runs alone.
    turn: &'a Turn,
    at: Position,
    types: PhantomData<*mut (W, P)>,
}

impl<W: Declared + HasParam<P>, P: Param> Params<'_, W, P> {
    /// Calls `body` with the parameters. Each call counts as a run for them: a change filter has then seen its changes,
    /// and the events that were sent are delivered.
    pub fn with<R>(&mut self, world: &mut W, body: impl FnOnce(P::Item<'_>) -> R) -> R {
        let store = &*Store::of_mut(world);
        // SAFETY: every `W` has these slots, and this one is borrowed mutably. `&mut self` keeps the context to one call.
        unsafe {
            let slots = self.turn.slots(store.state(), self.at.first_slot, const { W::ACCESS.slots().0 });
            let mut held = W::hold(&mut Fetch::for_system(store, slots, false), self.turn.context);
            let result = body(P::item(&mut held));
            P::finish(held);
            finish(store.state(), slots, false);
            result
        }
    }
}

/// Where an exclusive system stands in a run. Only its entry point makes one.
pub struct Place<'a>(&'a Turn, Position);

/// What an exclusive system takes beside the world: nothing, or [`Params`].
#[diagnostic::on_unimplemented(
    message = "a system cannot take `{Self}` beside the whole world",
    note = "put its other parameters in one `ecs::Params<TheWorld, (A, B)>`"
)]
pub trait Beside {
    /// What the function receives.
    type Item<'a>;
    /// The parameters in it.
    type Inner: Param;
}

/// A world that can give an exclusive system an `X`.
///
/// # Safety
/// `ACCESS` covers all that the item can reach, and that is lent the context only as `X::Inner` asks.
#[diagnostic::on_unimplemented(
    message = "a system that runs in `{Self}` cannot take `{X}`",
    note = "the first argument of `Params` is the world that runs the system"
)]
pub unsafe trait HasBeside<X: Beside> {
    /// What its parameters touch.
    const ACCESS: Access;

    /// # Safety
    /// The place is that of an exclusive system of this world with this access.
    unsafe fn item(place: Place<'_>) -> X::Item<'_>;
}

impl Beside for () {
    type Item<'a> = ();
    type Inner = ();
}

// SAFETY: it reaches nothing.
unsafe impl<W> HasBeside<()> for W {
    const ACCESS: Access = Access::NONE;

    #[inline(always)]
    unsafe fn item(_: Place<'_>) {}
}

impl<W, P: Param> Beside for Params<'_, W, P> {
    type Item<'a> = Params<'a, W, P>;
    type Inner = P;
}

// SAFETY: it reaches what `P` does.
unsafe impl<W: HasParam<P>, P: Param> HasBeside<Params<'_, W, P>> for W {
    const ACCESS: Access = <W as HasParam<P>>::ACCESS;

    #[inline(always)]
    unsafe fn item(Place(turn, at): Place<'_>) -> Params<'_, W, P> {
        Params { turn, at, types: PhantomData }
    }
}

impl SystemInfo {
    /// A system that takes the whole world, and `X` beside it.
    pub const fn exclusive<W: Is<T> + HasBeside<X>, T, X: Beside, B>(label: Label, _: B) -> Self
    where
        B: Fn(&mut T, X::Item<'_>) -> Option<SystemError> + Copy,
    {
        // A `Spawner` would leave ids that are allocated and not alive to a world that may be restored or replaced.
        assert!(!W::ACCESS.queues(), "`Params` cannot have `Commands` or a `Spawner`; call the world's own methods");
        assert!(!X::Inner::SKIPS, "`Params` cannot skip its system; take `Option<Single<..>>` or `Option<Res<..>>`");
        let entry = Entry::Exclusive(|world, turn, at| {
            let world: &mut W = world.downcast_mut().expect("a system runs in the world that it was made for");
            // SAFETY: this function was given a `B`, and the executor gives the place of this system.
            let (body, beside) = unsafe { (conjure::<B>(), W::item(Place(turn, at))) };
            if let Some(error) = body(W::itself(world), beside) {
                WorldState::of_mut(world).errors.push(error);
            }
        });
        Self { label, access: W::ACCESS, entry, decides: false, tiling: Tiling::NotPerEntity }
    }
}
