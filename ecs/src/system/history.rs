//! Versions and stamps as a parameter.

#![forbid(unsafe_code)]

use super::param::copied_param;
use super::{Param, Repeatable, Shareable};
use crate::component::{Stamped, Tracked, Versioned};
use crate::entity::Entity;
use crate::storage::ColumnView;
use crate::store::{Has, Store, WorldState};
use core::marker::PhantomData;

/// A system parameter that gives the versions and stamps of `T`, a component or a tracked field.
/// It counts as a read of the component, for all entities.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] #[component(stamped)] struct Signal;
/// #[system]
/// fn expire(entity: Entity, history: History<Signal>, mut commands: Commands<Game>) {
///     if history.stamp(entity).is_some_and(|stamp| history.tick() - stamp >= 3) { commands.despawn(entity); }
/// }
/// # schedule! { Tick { stage update { expire } } } world! { struct Game { components: [Signal], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let flare = game.spawn(Signal);
/// assert_eq!([(); 3].map(|()| { game.run::<Tick>(); game.contains(flare) }), [true, true, false]);
/// ```
pub struct History<'a, T> {
    state: &'a WorldState,
    column: ColumnView<'a>,
    tracked: PhantomData<fn() -> T>,
}

impl<T> Clone for History<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for History<'_, T> {}

impl<'a, T: Tracked> History<'a, T> {
    pub(crate) fn new<W: Has<T::Component>>(store: &'a Store<W>) -> Self {
        store.view::<T::Component>().settle_history();
        Self { state: store.state(), column: store.view::<T::Component>(), tracked: PhantomData }
    }

    #[inline(always)]
    fn read(&self, entity: Entity) -> Option<(u64, u64)> {
        self.state.holds(self.column, entity).then(|| self.column.history(entity.slot(), T::PART))?
    }

    /// A number that rises with each change; `None` if the entity is dead or lacks the component.
    #[inline]
    #[must_use]
    pub fn version(&self, entity: Entity) -> Option<u64>
    where
        T::Component: Versioned,
    {
        self.read(entity).map(|(version, _)| version)
    }

    /// The [`tick`](Self::tick) of the last change; `None` if the entity is dead or lacks the component.
    #[inline]
    #[must_use]
    pub fn stamp(&self, entity: Entity) -> Option<u64>
    where
        T::Component: Stamped,
    {
        self.read(entity).map(|(_, stamp)| stamp)
    }

    /// The world's [tick](crate::World::current_tick).
    #[must_use]
    pub fn tick(&self) -> u64 {
        self.state.tick
    }
}

copied_param!(History<T: Tracked>, looks_up: true);
