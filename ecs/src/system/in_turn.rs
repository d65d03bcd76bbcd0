//! Queries that would conflict, as one parameter that lends one at a time.

#![forbid(unsafe_code)]

use super::{Param, Repeatable, param_like};
use crate::query::{Query, QueryData, QueryFilter};

/// A system parameter with two queries that may reach the same values, since only one is in use at a time. For more
/// than two, either can be an `InTurn` itself.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Height(i32); #[derive(Component)] struct Flag;
/// #[system]
/// fn hoist(mut heights: ecs::InTurn<Query<&Height>, Query<&mut Height, With<Flag>>>) {
///     let top = heights.first().iter().map(|height| height.0).max().unwrap_or(0);
///     heights.second().for_each(|flag| flag.0 = top);
/// }
/// # schedule! { Tick { stage update { hoist } } }
/// # world! { struct Game { components: [Height, Flag], schedules: [Tick] } } let mut game = Game::default();
/// let (flag, _tower) = (game.spawn((Height(0), Flag)), game.spawn(Height(30)));
/// game.run::<Tick>();
/// assert_eq!(game.get::<Height>(flag).unwrap().0, 30);
/// ```
#[derive(Debug)]
pub struct InTurn<A, B> {
    // Unsafe code relies on these being reached only through a mutable borrow of both.
    first: A,
    second: B,
}

/// What an [`InTurn`] can hold. No other parameter is without a reference to what it writes until it is used.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in turn",
    note = "an `InTurn` holds two of `Query` and `InTurn`; take anything else as a parameter of its own"
)]
pub trait Lendable: Param {
    /// The same for a shorter time.
    fn lend(&mut self) -> Self::Item<'_>;
}

impl<D: QueryData, F: QueryFilter> Lendable for Query<'_, D, F> {
    #[inline(always)]
    fn lend(&mut self) -> Query<'_, D, F> {
        self.reborrow()
    }
}

impl<A: Lendable, B: Lendable> Lendable for InTurn<A, B> {
    #[inline(always)]
    fn lend(&mut self) -> Self::Item<'_> {
        InTurn { first: self.first.lend(), second: self.second.lend() }
    }
}

impl<A: Lendable, B: Lendable> InTurn<A, B> {
    /// The query `A`.
    #[inline(always)]
    pub fn first(&mut self) -> A::Item<'_> {
        self.first.lend()
    }

    /// The query `B`.
    #[inline(always)]
    pub fn second(&mut self) -> B::Item<'_> {
        self.second.lend()
    }
}

impl<A: Lendable, B: Lendable> Param for InTurn<A, B> {
    type Item<'a> = InTurn<A::Item<'a>, B::Item<'a>>;
    type Needs = ();
    param_like!((A, B), |(first, second)| InTurn { first, second });
}

impl<A, B> Repeatable for InTurn<A, B> {}
