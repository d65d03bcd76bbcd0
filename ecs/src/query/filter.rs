//! The filter language of `#[filter(..)]` and `Query`.

#![forbid(unsafe_code)]

use super::{Absent, AnyOf, Matcher};
use crate::base::bits::{Bits, Marks};
use crate::base::tuples::for_tuples;
use crate::component::{Component, Tracked};
use core::marker::PhantomData;

/// A condition on entities: [`With`], [`Without`], [`Added`], [`Changed`], [`Or`], or a tuple of
/// up to 12 filters that must all hold. It is not for implementing outside this crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "the filters are `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>` and `Or<(..)>`; perhaps you mean `With<{Self}>`"
)]
pub trait QueryFilter {
    /// The entities that pass.
    #[doc(hidden)]
    type View<'w>: Matcher;
}

/// A filter without `Added` and `Changed`, which needs no system to remember a last run. A query on the world takes
/// only these. See [`HasQuery`](crate::HasQuery) for an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a query on the world",
    note = "`Added` and `Changed` mean \"since this system last ran\"; move the query into a system"
)]
pub trait Stateless: QueryFilter {}

/// Entities that have `T`. It does not read the value, so it conflicts with nothing.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
/// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
/// let (hero, monster) = (game.spawn((Health(10), Player)), game.spawn(Health(3)));
/// assert!(game.query_filtered::<Entity, With<Player>>().iter().eq([hero]));
/// assert!(game.query_filtered::<Entity, Without<Player>>().iter().eq([monster]));
/// assert_eq!(game.query_filtered::<Entity, Or<(With<Player>, With<Health>)>>().count(), 2);
/// ```
pub struct With<T>(PhantomData<fn() -> T>);

/// Entities that lack `T`.
///
/// See [`With`] for an example.
pub struct Without<T>(PhantomData<fn() -> T>);

/// Entities that got `T` since the system last ran, and still have it.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system]
/// #[filter(Added<Health>)]
/// fn welcome(#[write] health: &mut Health) { health.0 += 5; }
/// # schedule! { Tick { stage update { welcome } } } world! { struct Game { components: [Health], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let hero = game.spawn(Health(10));
/// (0..3).for_each(|_| game.run::<Tick>());
/// assert_eq!(game.get::<Health>(hero).unwrap().0, 15);
/// ```
#[repr(align(512))] // See `is_of_column`.
pub struct Added<T>(pub(crate) PhantomData<fn() -> T>);

/// Entities whose `T` was inserted or written since the system last ran, other than by the system
/// itself. `T` is a component, or a tracked field as [`field!`](crate::field) names it.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system]
/// #[filter(Changed<Health>)]
/// fn redraw(#[read] health: &Health, mut drawn: ResMut<Vec<i32>>) { drawn.push(health.0); }
/// # schedule! { Tick { stage update { redraw } } }
/// # world! { struct Game { components: [Health], resources: [Vec<i32>], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let units = game.spawn_batch([Health(10), Health(20)]);
/// game.run::<Tick>(); // Both are new.
/// game.set(units[1], Health(19)).unwrap();
/// game.run::<Tick>();
/// assert_eq!(game.resource::<Vec<i32>>(), &[10, 20, 19]);
/// ```
#[repr(align(512))] // See `is_of_column`.
pub struct Changed<T>(PhantomData<fn() -> T>);

/// Entities that pass any filter of the tuple `T`.
///
/// See [`With`] for an example.
pub struct Or<T>(PhantomData<fn() -> T>);

/// A filter that passes only the [disabled](crate::World::disable) entities, which a query otherwise passes by.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// # world! { struct Game { components: [Health] } } let mut game = Game::default();
/// let units = game.spawn_batch([Health(1), Health(2), Health(3)]);
/// game.disable(units[0]).unwrap();
/// assert_eq!(game.query::<&Health>().count(), 2);
/// assert_eq!(game.query_filtered::<&Health, ecs::Disabled>().count(), 1);
/// assert_eq!(game.query_filtered::<&Health, ecs::IncludeDisabled>().count(), 3);
/// ```
pub struct Disabled(());

/// A filter that passes all entities, the [disabled](crate::World::disable) ones too.
///
/// See [`Disabled`] for an example.
pub struct IncludeDisabled(());

impl QueryFilter for Disabled {
    type View<'w> = &'w Bits;
}

impl QueryFilter for IncludeDisabled {
    type View<'w> = ();
}

impl Stateless for Disabled {}
impl Stateless for IncludeDisabled {}

impl<T> QueryFilter for With<T> {
    type View<'w> = &'w Bits;
}

impl<T> QueryFilter for Without<T> {
    type View<'w> = Absent<'w>;
}

impl<T: Component> QueryFilter for Added<T> {
    type View<'w> = (&'w Marks, &'w Bits);
}

impl<T: Tracked> QueryFilter for Changed<T> {
    type View<'w> = (&'w Marks, &'w Bits);
}

impl QueryFilter for () {
    type View<'w> = ();
}

impl<T> Stateless for With<T> {}
impl<T> Stateless for Without<T> {}
impl Stateless for () {}

macro_rules! tuple_filter {
    ($($T:ident $n:tt)*) => {
        impl<$($T: QueryFilter),*> QueryFilter for ($($T,)*) {
            type View<'w> = ($($T::View<'w>,)*);
        }

        impl<$($T: QueryFilter),*> QueryFilter for Or<($($T,)*)> {
            type View<'w> = AnyOf<($($T::View<'w>,)*)>;
        }

        impl<$($T: Stateless),*> Stateless for ($($T,)*) {}
        impl<$($T: Stateless),*> Stateless for Or<($($T,)*)> {}
    };
}
for_tuples!(tuple_filter);
