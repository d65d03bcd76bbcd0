//! The world as a queued closure sees it.

use super::{ChildOf, CloneEntities};
use crate::change::Mut;
use crate::component::{Component, refuse_split, split_name};
use crate::entity::{Entity, Error};
use crate::query::{HasData, HasFilter, Query, QueryData, ReadOnlyData, Stateless};
use crate::relation::{Relation, Relations};
use crate::schedule::{HasState, request};
use crate::store::{Bundle, CommandName, Declared, Has, HasEvent, HasRelation, HasResource, ResMut, Store};
use crate::system::{Commands, RelationsMut};
use alloc::vec::Vec;

/// What the closure of [`Commands::queue`] gets: the entity, component, resource, relation and event calls of
/// [`World`](crate::World).
///
/// It cannot run a schedule, or copy or replace the world, whose other commands are still being applied.
pub struct WorldMut<'a, W>(pub(super) &'a mut Store<W>);

impl<W: Declared> Commands<'_, W> {
    /// Queues a closure, which is called in its place among the commands.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
    /// #[system]
    /// fn recruit(mut commands: Commands<Game>) {
    ///     commands.spawn(Health(10));
    ///     commands.queue(|world| *world.resource_mut::<usize>() = world.query::<&Health>().count());
    /// }
    /// # schedule! { Tick { stage update { recruit } } }
    /// # world! { struct Game { components: [Health], resources: [usize], schedules: [Tick] } }
    /// # let mut game = Game::default();
    /// game.run::<Tick>();
    /// assert_eq!(*game.resource::<usize>(), 1);
    /// ```
    #[inline]
    pub fn queue(&mut self, change: impl FnOnce(&mut WorldMut<'_, W>) + Send + 'static) {
        self.push::<{ CommandName::Queue as usize }>(|store: &mut Store<W>| {
            change(&mut WorldMut(store));
            Ok(())
        });
    }

    /// Queues a closure that can use `?` on the world's calls. What it did before an error stays, and
    /// [`skipped_commands`](crate::World::skipped_commands) lists the error.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Ghost;
    /// #[system]
    /// fn banish(ghost: Entity, #[read] _ghost: &Ghost, mut commands: Commands<Game>) {
    ///     commands.try_queue(move |world| {
    ///         world.despawn(ghost)?;
    ///         *world.resource_mut::<u32>() += 1;
    ///         Ok(())
    ///     });
    /// }
    /// # schedule! { Tick { stage update { banish } } }
    /// # world! { struct Game { components: [Ghost], resources: [u32], schedules: [Tick] } }
    /// # let mut game = Game::default();
    /// game.spawn(Ghost);
    /// game.run::<Tick>();
    /// assert_eq!(*game.resource::<u32>(), 1);
    /// ```
    #[inline]
    pub fn try_queue(&mut self, change: impl FnOnce(&mut WorldMut<'_, W>) -> Result<(), Error> + Send + 'static) {
        self.push::<{ CommandName::TryQueue as usize }>(|store: &mut Store<W>| change(&mut WorldMut(store)));
    }
}

/// Defines methods that do what those of `World` with the same names do.
macro_rules! calls {
    ($($(#[$attribute:meta])* fn $name:ident[$($generics:tt)*]($($inputs:tt)*) -> $output:ty, [$($bounds:tt)*] $body:block)*) => {$(
        #[doc = concat!("[`World::", stringify!($name), "`](super::World::", stringify!($name), ")")]
        #[inline]
        $(#[$attribute])*
        pub fn $name<$($generics)*>($($inputs)*) -> $output where $($bounds)* $body
    )*};
}

impl<W: Declared> WorldMut<'_, W> {
    calls! {
        fn spawn[](&mut self, bundle: impl Bundle<W>) -> Entity, [] { self.0.spawn(bundle) }
        fn spawn_batch[](&mut self, bundles: impl IntoIterator<Item = impl Bundle<W>>) -> Vec<Entity>, [] {
            self.0.spawn_batch(bundles.into_iter())
        }
        fn spawn_child[](&mut self, parent: Entity, bundle: impl Bundle<W>) -> Result<Entity, Error>, [W: HasRelation<ChildOf>] {
            self.0.spawn_child(parent, bundle)
        }
        fn place_child[](&mut self, parent: Entity, position: usize, child: Entity) -> Result<(), Error>, [W: HasRelation<ChildOf>] {
            self.0.place_child(parent, position, child)
        }
        fn spawn_clone[](&mut self, original: Entity, bundle: impl Bundle<W>) -> Result<Entity, Error>, [W: CloneEntities] {
            self.0.spawn_clone(original, None, bundle)
        }
        fn spawn_at[](&mut self, entity: Entity, bundle: impl Bundle<W>) -> Result<(), Error>, [] { self.0.spawn_as(entity, bundle) }
        fn despawn[](&mut self, entity: Entity) -> Result<(), Error>, [] { self.0.despawn(entity) }
        fn clear[](&mut self) -> (), [] { self.0.clear() }
        #[must_use] fn contains[](&self, entity: Entity) -> bool, [] { self.0.state().entities.contains(entity) }
        fn disable[](&mut self, entity: Entity) -> Result<(), Error>, [] { self.0.state_mut().set_disabled(entity, true) }
        fn enable[](&mut self, entity: Entity) -> Result<(), Error>, [] { self.0.state_mut().set_disabled(entity, false) }
        #[must_use] fn is_disabled[](&self, entity: Entity) -> bool, [] { self.0.state().is_disabled(entity) }
        #[must_use] fn len[](&self) -> usize, [] { self.0.state().entities.len }
        #[must_use] fn is_empty[](&self) -> bool, [] { self.len() == 0 }
        #[must_use] fn current_tick[](&self) -> u64, [] { self.0.state().tick }

        fn insert[](&mut self, entity: Entity, bundle: impl Bundle<W>) -> Result<(), Error>, [] { self.0.insert(entity, bundle) }
        fn insert_if_absent[](&mut self, entity: Entity, bundle: impl Bundle<W>) -> Result<(), Error>, [] {
            self.0.insert_if_absent(entity, bundle)
        }
        fn insert_batch[](&mut self, items: impl IntoIterator<Item = (Entity, impl Bundle<W>)>) -> Result<(), Error>, [] {
            self.0.insert_batch(items.into_iter())
        }
        fn set[T: Component](&mut self, entity: Entity, value: T) -> Result<(), Error>, [W: Has<T>] { self.0.set(entity, value) }
        fn remove[T: Component](&mut self, entity: Entity) -> Result<(), Error>, [W: Has<T>] { self.0.remove::<T>(entity) }
        fn remove_bundle[B: Bundle<W>](&mut self, entity: Entity) -> Result<(), Error>, [] { self.0.remove_bundle::<B>(entity) }
        fn remove_batch[T: Component](&mut self, entities: impl IntoIterator<Item = Entity>) -> Result<(), Error>, [W: Has<T>] {
            self.0.remove_batch::<T>(entities.into_iter())
        }
        fn take[T: Component](&mut self, entity: Entity) -> Option<T>, [W: Has<T>] { self.0.take::<T>(entity) }
        #[must_use] fn has[T](&self, entity: Entity) -> bool, [W: Has<T>] { self.0.has::<T>(entity) }
        #[must_use] fn get[T: Component](&self, entity: Entity) -> Option<&T>, [W: Has<T>] {
            const { refuse_split(split_name::<T>(), "read it with `world.copied(entity)`") };
            self.0.get(entity)
        }
        #[must_use] fn copied[T: Component + Copy](&self, entity: Entity) -> Option<T>, [W: Has<T>] { self.0.copied(entity) }
        #[must_use] fn get_mut[T: Component](&mut self, entity: Entity) -> Option<Mut<'_, T>>, [W: Has<T>] {
            const { refuse_split(split_name::<T>(), "write it with `world.set(entity, value)`") };
            self.0.get_mut(entity)
        }

        #[must_use] fn query[D: ReadOnlyData](&self) -> Query<'_, D>, [W: HasData<D>] { Query::reading(self.0) }
        #[must_use] fn query_mut[D: QueryData](&mut self) -> Query<'_, D>, [W: HasData<D>] { Query::writing(self.0) }
        #[must_use] fn query_filtered[D: ReadOnlyData, F: Stateless](&self) -> Query<'_, D, F>, [W: HasData<D> + HasFilter<F>] {
            Query::reading(self.0)
        }
        #[must_use] fn query_filtered_mut[D: QueryData, F: Stateless](&mut self) -> Query<'_, D, F>, [W: HasData<D> + HasFilter<F>] {
            Query::writing(self.0)
        }

        #[must_use] fn resource[R](&self) -> &R, [W: HasResource<R>] { self.0.resource() }
        #[must_use] fn resource_mut[R](&mut self) -> ResMut<'_, R>, [W: HasResource<R>] {
            const { W::CATALOG.resources[<W as HasResource<R>>::ID].refuse_state() };
            self.0.split().0.resource_mut()
        }
        fn set_state[S](&mut self, next: S) -> (), [W: HasState<S>] { request(self.0, next) }

        fn relate[R: Relation](&mut self, source: Entity, target: Entity, payload: R) -> Result<(), Error>, [W: HasRelation<R>] {
            self.0.state_mut().relate(<W as HasRelation<R>>::ID, source, target, payload)
        }
        fn unrelate[R: Relation](&mut self, source: Entity, target: Entity) -> Result<(), Error>, [W: HasRelation<R>] {
            self.0.state_mut().unrelate::<R>(<W as HasRelation<R>>::ID, source, target)
        }
        #[must_use] fn relations[R: Relation](&self) -> Relations<'_, R>, [W: HasRelation<R>] {
            Relations(self.0.state().edges(<W as HasRelation<R>>::ID))
        }
        #[must_use] fn relations_mut[R: Relation](&mut self) -> RelationsMut<'_, R>, [W: HasRelation<R>] {
            RelationsMut(self.0.state_mut().edges_mut(<W as HasRelation<R>>::ID))
        }

        fn send[E](&mut self, event: E) -> (), [W: HasEvent<E>] { self.0.split().0.events::<E>().push(event) }
        fn trigger[E: 'static](&mut self, event: E) -> Result<(), Error>, [] { self.0.trigger(None, event) }
        fn trigger_on[E: 'static](&mut self, entity: Entity, event: E) -> Result<(), Error>, [] { self.0.trigger(Some(entity), event) }
    }
}
