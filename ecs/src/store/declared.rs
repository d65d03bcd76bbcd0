//! The traits through which `world!` gives each listed type a constant id.

#![allow(unsafe_code)]

use super::{Catalog, Store};
use crate::component::Tracked;
use crate::relation::{Incoming, Outgoing};
use crate::storage::IndexListing;

/// A type that `world!` declared.
///
/// # Safety
/// The functions return the type's only field, and the constants are its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a world",
    note = "`world!` declares a world; if `{Self}` is a type parameter, add the bound `{Self}: World`"
)]
pub unsafe trait Declared: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    const CATALOG: &'static Catalog;
    #[doc(hidden)]
    const __OBSERVERS: &'static super::Observers = super::Observers::NONE;

    #[doc(hidden)]
    fn __store(world: &Self) -> &Store<Self>;
    #[doc(hidden)]
    fn __store_mut(world: &mut Self) -> &mut Store<Self>;
}

/// A world that lists the component `T`. Use it as a bound in code that is generic over the world.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// fn score<W: ecs::Has<Health> + ecs::HasResource<i32>>(world: &W, entity: Entity) -> Option<i32> {
///     Some(world.get::<Health>(entity)?.0 * world.resource::<i32>())
/// }
/// # world! { struct Game { components: [Health], resources: [i32 = 2] } } let mut game = Game::default();
/// let hero = game.spawn(Health(10));
/// assert_eq!(score(&game, hero), Some(20));
/// ```
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the component `{T}`",
    label = "needs `{T}`",
    note = "give each component an entry in `components: [..]` of the `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: Has<{T}>`"
)]
pub unsafe trait Has<T>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the resource `R`.
///
/// See [`Has`] for an example.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the resource `{R}`",
    label = "needs `{R}`",
    note = "add `{R}` to `resources: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasResource<{R}>`"
)]
pub unsafe trait HasResource<R>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the event `E`.
///
/// It is a bound for generic code, like [`Has`].
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the event `{E}`",
    label = "needs `{E}`",
    note = "add `{E}` to `events: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasEvent<{E}>`"
)]
pub unsafe trait HasEvent<E>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists `E` as an `#[external]` event.
///
/// It is a bound for generic code, like [`Has`].
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not keep `{E}` for `drain`",
    note = "list it as `#[external] {E}` in `events: [..]`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasExternal<{E}>`"
)]
pub unsafe trait HasExternal<E>: HasEvent<E> {}

/// A world that lists the relation `R`.
///
/// It is a bound for generic code, like [`Has`].
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the relation `{R}`",
    label = "needs `{R}`",
    note = "add `{R}` to `relations: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasRelation<{R}>`"
)]
pub unsafe trait HasRelation<R>: Has<Outgoing<R>> + Has<Incoming<R>> {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the tuple `M` under `groups`.
///
/// It is a bound for generic code, like [`Has`].
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` has no group `{M}`",
    note = "name the members in the order of `groups: [..]`; a group of one is written `(T,)`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasGroup<{M}>`"
)]
pub unsafe trait HasGroup<M>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the tuple `M` under `sectors`.
///
/// It is a bound for generic code, like [`Has`].
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` has no sector `{M}`",
    note = "name the members in the order of `sectors: [..]`; a sector of one is written `(T,)`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasSector<{M}>`"
)]
pub unsafe trait HasSector<M>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists `T` under `indexes`. Use it as a bound in code that is generic over the world.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component, Clone, PartialEq, Eq, Hash)] struct Name(&'static str);
/// fn find<T: ecs::Indexable, W: ecs::HasIndex<T>>(world: &W, value: &T::Value) -> Option<Entity> {
///     world.index::<T>().get(value).next()
/// }
/// # world! { struct Game { components: [Name], indexes: [Name] } } let mut game = Game::default();
/// let hero = game.spawn(Name("Ada"));
/// assert_eq!(find::<Name, _>(&game, &Name("Ada")), Some(hero));
/// ```
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` has no index of `{T}`",
    label = "needs an index of `{T}`",
    note = "add it to `indexes: [..]` in the `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasIndex<{T}>`"
)]
pub unsafe trait HasIndex<T: Tracked>: Has<T::Component> {
    #[doc(hidden)]
    const LISTING: IndexListing;
}
