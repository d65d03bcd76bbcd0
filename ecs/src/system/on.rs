//! The parameter that makes a system an observer.

#![forbid(unsafe_code)]

use super::Param;
use crate::entity::Entity;
use crate::query::Added;
use crate::store::Route;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// The parameter of an observer: a system that is listed under `observers`, and runs at once for each `E`.
///
/// `E` is any type that you [trigger](crate::World::trigger_on), and this dereferences to its value. Or it is
/// [`Added<T>`] or [`Removing<T>`], which must be spelled so in the signature.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// struct Hit(i32);
/// #[system]
/// fn wound(hit: ecs::On<Hit>, mut all: Query<&mut Health>) {
///     if let Some(health) = all.get_mut(hit.entity()) { health.0 -= hit.0; }
/// }
/// world! { struct Game { components: [Health], observers: [wound] } }
/// let mut game = Game::default();
/// let hero = game.spawn(Health(10));
/// game.trigger_on(hero, Hit(3)).unwrap();
/// assert_eq!(game.get::<Health>(hero).unwrap().0, 7);
/// ```
#[derive(Debug)]
pub struct On<'a, E> {
    pub(crate) event: &'a mut E,
    pub(crate) route: &'a mut Route,
}

impl<E> On<'_, E> {
    /// The entity that it is about; for an event that climbs, the one that it has reached. After a
    /// [`trigger`](crate::World::trigger) without an entity, this is an id that is never alive.
    #[inline]
    #[must_use]
    pub fn entity(&self) -> Entity {
        self.route.entity
    }

    /// The entity that it was triggered on. That is [`entity`](Self::entity), unless the event has climbed.
    #[inline]
    #[must_use]
    pub fn origin(&self) -> Entity {
        self.route.origin
    }

    /// Keeps an event from climbing further. The other observers still see it at this entity.
    #[inline]
    pub fn stop(&mut self) {
        self.route.is_stopped = true;
    }
}

impl<E> Deref for On<'_, E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        self.event
    }
}

/// Later observers see the changed event.
impl<E> DerefMut for On<'_, E> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut E {
        self.event
    }
}

/// For [`On`]: an entity is about to lose its `T`, by a removal or a despawn. The value is still there.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Gold(u32);
/// #[system]
/// fn inherit(old: ecs::On<ecs::Removing<Gold>>, all: Query<&Gold>, mut crown: ResMut<u32>) {
///     *crown += all.get(old.entity()).unwrap().0;
/// }
/// world! { struct Game { components: [Gold], resources: [u32], observers: [inherit] } }
/// let mut game = Game::default();
/// let miser = game.spawn(Gold(80));
/// game.despawn(miser).unwrap();
/// assert_eq!(*game.resource::<u32>(), 80);
/// ```
#[repr(align(512))] // See `is_of_column`.
pub struct Removing<T>(PhantomData<fn() -> T>);

/// Stands for an `On<Added<T>>` or an `On<Removing<T>>`. No trait can tell those from the `On` of any other type, so
/// `#[system]` goes by their spelling.
pub struct OnColumn<P>(PhantomData<P>);

macro_rules! param {
    ($($param:ty),*) => {$(
        impl<E: 'static> Param for $param {
            type Item<'a> = On<'a, E>;
            type Held<'w> = On<'w, E>;
            type Needs = ();
            type Part = ();

            #[inline(always)]
            fn item<'a>(held: &'a mut Self::Held<'_>) -> On<'a, E> {
                On { event: held.event, route: held.route }
            }
        }
    )*};
}
param!(On<'_, E>, OnColumn<On<'_, E>>);

/// What an observer can watch in a column.
#[diagnostic::on_unimplemented(
    message = "an observer cannot watch `{Self}`",
    note = "it can watch `Added<T>` and `ecs::Removing<T>`; to follow writes, give a system a `Changed<T>` filter",
    note = "if this is an event of your own, give its type another name, or an alias"
)]
pub trait ColumnEvent: 'static {
    /// The type of the column.
    type Component;
    /// Whether it is `Added`.
    const IS_ADDITION: bool;
    /// Its only value, which has no size.
    const VALUE: Self;
}

#[diagnostic::do_not_recommend]
impl<T: 'static> ColumnEvent for Added<T> {
    type Component = T;
    const IS_ADDITION: bool = true;
    const VALUE: Self = Self(PhantomData);
}

#[diagnostic::do_not_recommend]
impl<T: 'static> ColumnEvent for Removing<T> {
    type Component = T;
    const IS_ADDITION: bool = false;
    const VALUE: Self = Self(PhantomData);
}

/// Whether `E` is an `Added`, a `Removing` or a `Changed`, which nothing triggers. A generic constant can ask a type for
/// no more than its layout, so those have one that no event has a use for.
pub(crate) const fn is_of_column<E>() -> bool {
    size_of::<E>() == 0 && align_of::<E>() == align_of::<Added<()>>()
}
