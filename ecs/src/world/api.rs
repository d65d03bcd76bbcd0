//! The methods of every world.

use super::{Group, GroupMut, MemoryReport, Sector, SectorMut};
use crate::base::width::{VectorWidth, Width};
use crate::change::Mut;
use crate::component::{Component, Indexable, Stamped, Tracked, Versioned, refuse_split, split_name};
use crate::entity::{Entity, Error, Partition};
use crate::query::{HasData, HasFilter, Query, QueryData, ReadOnlyData, Stateless};
use crate::relation::{Relation, Relations};
use crate::schedule::{Context, Plans, Runs, SchedulePlan};
#[cfg(feature = "serde")]
use crate::state::serial::{self, Checksum, Delta, DeltaReader, Difference, LoadError, Persist, Replicate, Save};
use crate::state::{Rollback, Snapshot};
use crate::storage::Members;
use crate::store::{Bundle, BundleInfo, Declared, ResMut, SkippedCommand, Store, SystemError, WorldState};
use crate::store::{Has, HasEvent, HasExternal, HasGroup, HasIndex, HasRelation, HasResource, HasSector};
use crate::stream::Drain;
use crate::system::{History, Index, RelationsMut};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::ops::{Range, RangeBounds};

// An unoptimized build gives every inlined call stack slots of its own, so it must not inline these.
/// The methods of every type that [`world!`](crate::world) declares.
///
/// They are on a trait so that the type's own `impl` is free for its user. An own method with one of
/// these names comes first, unless it takes `&mut self` and this one `&self`. A call that names a
/// type which the world does not list does not compile.
pub trait World: Declared {
    /// Creates an entity with the components of a bundle.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// let hero = game.spawn(Health(10));
    /// assert!(game.has::<Health>(hero));
    /// game.despawn(hero).unwrap();
    /// assert!(!game.contains(hero));
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spawn(&mut self, bundle: impl Bundle<Self>) -> Entity {
        Store::of_mut(self).spawn(bundle)
    }

    /// Creates an entity for each bundle. It gives the ids that as many calls of `spawn` would, faster.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// let units = game.spawn_batch([(); 100]);
    /// game.insert_batch(units.iter().map(|&unit| (unit, Health(10)))).unwrap();
    /// game.remove_batch::<Health>(units[..30].iter().copied()).unwrap();
    /// assert_eq!(game.query::<&Health>().count(), 70);
    /// ```
    #[inline]
    fn spawn_batch(&mut self, bundles: impl IntoIterator<Item = impl Bundle<Self>>) -> Vec<Entity> {
        Store::of_mut(self).spawn_batch(bundles.into_iter())
    }

    /// Creates an entity under a chosen id, such as the one that it has in another world. The id may lie outside
    /// this world's [partition](Self::set_id_partition).
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// let (mut server, mut client) = (Game::default(), Game::default());
    /// let hero = server.spawn_batch((0..10).map(Health))[7];
    /// client.spawn_at(hero, Health(7)).unwrap();
    /// assert!(client.contains(hero) && client.spawn_at(hero, ()).is_err());
    /// ```
    ///
    /// # Errors
    /// [`Error::Occupied`]; [`Error::Stale`], since a despawned id stays dead; or [`Error::TooFar`] for an index above
    /// 4,194,304 plus twice the number of living entities.
    fn spawn_at(&mut self, entity: Entity, bundle: impl Bundle<Self>) -> Result<(), Error> {
        Store::of_mut(self).spawn_as(entity, bundle)
    }

    /// Makes all later spawns take their indices from a range, so that they never meet those of a world with another
    /// range. It is part of the state, like the ids themselves. A spawn panics if the whole range is in use.
    ///
    /// ```
    /// # use ecs::prelude::*; world! { struct Game {} }
    /// let (mut server, mut client) = (Game::default(), Game::default());
    /// client.set_id_partition(..4096).unwrap();
    /// server.set_id_partition(4096..).unwrap();
    /// assert_eq!((client.spawn(()).index(), server.spawn(()).index()), (0, 4096));
    /// ```
    ///
    /// # Errors
    /// [`Error::BadPartition`] if it is empty or its bounds are not multiples of 64, or [`Error::TooFar`] if it starts
    /// above 4,194,304.
    fn set_id_partition(&mut self, indices: impl RangeBounds<u32>) -> Result<(), Error> {
        Partition::new(indices).map(|partition| WorldState::of_mut(self).entities.allocator.set_partition(partition))
    }

    /// The indices that spawns take: all, until [`set_id_partition`](Self::set_id_partition) is called.
    #[must_use]
    fn id_partition(&self) -> Range<u32> {
        WorldState::of(self).entities.allocator.partition().indices()
    }

    /// Creates an entity as the last child of `parent`. Hooks and observers already see the edge.
    ///
    /// ```
    /// # use ecs::prelude::*; world! { struct Game { include: [ecs::Hierarchy] } } let mut game = Game::default();
    /// let tank = game.spawn(());
    /// let turret = game.spawn_child(tank, ()).unwrap();
    /// assert_eq!(game.relations::<ChildOf>().target(turret), Some(tank));
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`]
    fn spawn_child(&mut self, parent: Entity, bundle: impl Bundle<Self>) -> Result<Entity, Error>
    where
        Self: HasRelation<super::ChildOf>,
    {
        Store::of_mut(self).spawn_child(parent, bundle)
    }

    /// Makes `child` a child of `parent` with `position` siblings before it, or the last if there are fewer.
    ///
    /// ```
    /// # use ecs::prelude::*; world! { struct Game { include: [ecs::Hierarchy] } } let mut game = Game::default();
    /// let menu = game.spawn(());
    /// let [play, quit, resume] = [(); 3].map(|()| game.spawn_child(menu, ()).unwrap());
    /// game.place_child(menu, 0, resume).unwrap();
    /// assert!(game.relations::<ChildOf>().sources(menu).map(|(item, _)| item).eq([resume, play, quit]));
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Cycle`]
    fn place_child(&mut self, parent: Entity, position: usize, child: Entity) -> Result<(), Error>
    where
        Self: HasRelation<super::ChildOf>,
    {
        Store::of_mut(self).place_child(parent, position, child)
    }

    /// Spawns a copy of an entity and of its subtree. The copy has the components of `bundle` in place of the
    /// original's, or besides them.
    ///
    /// Each copy gets the edges that start at its original. Those that end within the subtree lead to the copies, but an
    /// `Entity` in a component is not changed. No copy is disabled. Hooks and observers run when all is in place.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component, Clone)] struct Position(f32); #[derive(Component, Clone)] struct Gun;
    /// # world! { struct Game { components: [Position, Gun], include: [ecs::Hierarchy] } } let mut game = Game::default();
    /// let tank = game.spawn(Position(0.0));
    /// game.spawn_child(tank, Gun).unwrap();
    /// let second = game.spawn_clone(tank, Position(8.0)).unwrap();
    /// assert_eq!((game.get::<Position>(second).unwrap().0, game.query::<&Gun>().count()), (8.0, 2));
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`]
    fn spawn_clone(&mut self, original: Entity, bundle: impl Bundle<Self>) -> Result<Entity, Error>
    where
        Self: super::CloneEntities,
    {
        Store::of_mut(self).spawn_clone(original, None, bundle)
    }

    /// Removes an entity with its components and edges, and the entities that its relations take with it.
    ///
    /// See [`spawn`](Self::spawn) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        Store::of_mut(self).despawn(entity)
    }

    /// Despawns every entity. Hooks run and removals are reported; resources and events stay.
    fn clear(&mut self) {
        Store::of_mut(self).clear();
    }

    /// Adds the components of a bundle to an entity, overwriting those that it has.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
    /// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
    /// let hero = game.spawn(Health(10));
    /// game.insert(hero, (Health(20), Player)).unwrap();
    /// game.remove::<Player>(hero).unwrap();
    /// assert_eq!(game.take::<Health>(hero).unwrap().0, 20);
    /// assert!(!game.has::<Health>(hero));
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn insert(&mut self, entity: Entity, bundle: impl Bundle<Self>) -> Result<(), Error> {
        Store::of_mut(self).insert(entity, bundle)
    }

    /// Adds those components of a bundle that the entity lacks, and drops the others.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
    /// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
    /// let hero = game.spawn(Health(3));
    /// game.insert_if_absent(hero, (Health(10), Player)).unwrap();
    /// assert_eq!((game.get::<Health>(hero).unwrap().0, game.has::<Player>(hero)), (3, true));
    /// game.remove_bundle::<(Health, Player)>(hero).unwrap();
    /// assert!(!game.has::<Health>(hero));
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[inline]
    fn insert_if_absent(&mut self, entity: Entity, bundle: impl Bundle<Self>) -> Result<(), Error> {
        Store::of_mut(self).insert_if_absent(entity, bundle)
    }

    /// Removes those components of a bundle that the entity has.
    ///
    /// See [`insert_if_absent`](Self::insert_if_absent) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[inline]
    fn remove_bundle<B: Bundle<Self>>(&mut self, entity: Entity) -> Result<(), Error> {
        Store::of_mut(self).remove_bundle::<B>(entity)
    }

    /// [`insert`](Self::insert) for each pair in turn. It is faster where neighbouring entities follow each other.
    ///
    /// See [`spawn_batch`](Self::spawn_batch) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] for the first such entity. The pairs before it are inserted, and those after it
    /// stay in the iterator.
    #[inline]
    fn insert_batch(&mut self, items: impl IntoIterator<Item = (Entity, impl Bundle<Self>)>) -> Result<(), Error> {
        Store::of_mut(self).insert_batch(items.into_iter())
    }

    /// Overwrites a component that the entity has.
    ///
    /// See [`get`](Self::get) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        Store::of_mut(self).set(entity, value)
    }

    /// Removes a component. [`Removed`](crate::Removed) readers get its last value.
    ///
    /// See [`insert`](Self::insert) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove<T: Component>(&mut self, entity: Entity) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        Store::of_mut(self).remove::<T>(entity)
    }

    /// [`remove`](Self::remove) for each entity in turn. It is faster where neighbours follow each other.
    ///
    /// See [`spawn_batch`](Self::spawn_batch) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`] for the first such entity. Those before it have lost the
    /// component, and those after it stay in the iterator.
    #[inline]
    fn remove_batch<T: Component>(&mut self, entities: impl IntoIterator<Item = Entity>) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        Store::of_mut(self).remove_batch::<T>(entities.into_iter())
    }

    /// Removes a component and returns it. `None`, with nothing changed, if the entity is dead or
    /// lacks it, or if it is [pinned](crate::Pinned).
    ///
    /// See [`insert`](Self::insert) for an example.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<T: Component>(&mut self, entity: Entity) -> Option<T>
    where
        Self: Has<T>,
    {
        Store::of_mut(self).take::<T>(entity)
    }

    /// A component of an entity; `None` if the entity is dead or lacks it.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// let hero = game.spawn(Health(10));
    /// game.set(hero, Health(20)).unwrap();
    /// game.get_mut::<Health>(hero).unwrap().0 -= 4;
    /// assert_eq!(game.get::<Health>(hero).unwrap().0, 16);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn get<T: Component>(&self, entity: Entity) -> Option<&T>
    where
        Self: Has<T>,
    {
        const { refuse_split(split_name::<T>(), "read it with `world.copied(entity)`") };
        Store::of(self).get(entity)
    }

    /// A copy of an entity's component, if it is alive and has one. This also reads a `#[component(split)]`.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, Copy)] #[component(split)] struct Position { x: f32, y: f32 }
    /// # world! { struct Game { components: [Position] } } let mut game = Game::default();
    /// let scout = game.spawn(Position { x: 1.0, y: 2.0 });
    /// assert_eq!(game.copied::<Position>(scout).unwrap().y, 2.0);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn copied<T: Component + Copy>(&self, entity: Entity) -> Option<T>
    where
        Self: Has<T>,
    {
        Store::of(self).copied(entity)
    }

    /// A component of an entity, in a guard that marks it changed when it is written.
    ///
    /// See [`get`](Self::get) for an example.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>>
    where
        Self: Has<T>,
    {
        const {
            refuse_split(
                split_name::<T>(),
                "read it with `world.copied(entity)`, and write it with `world.set(entity, value)`",
            )
        };
        Store::of_mut(self).get_mut(entity)
    }

    /// Whether the entity is alive and has a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn has<T>(&self, entity: Entity) -> bool
    where
        Self: Has<T>,
    {
        Store::of(self).has::<T>(entity)
    }

    /// Whether the entity is alive.
    #[inline]
    #[must_use]
    fn contains(&self, entity: Entity) -> bool {
        WorldState::of(self).entities.contains(entity)
    }

    /// Switches an entity off. It keeps all that it has, and calls on the world still reach it by its id. Systems and
    /// queries pass it by, unless they have the filter [`Disabled`](crate::Disabled) or
    /// [`IncludeDisabled`](crate::IncludeDisabled).
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// let sleeper = game.spawn(Health(10));
    /// game.disable(sleeper).unwrap();
    /// assert!(game.is_disabled(sleeper) && game.query::<&Health>().is_empty());
    /// game.enable(sleeper).unwrap();
    /// assert_eq!(game.query::<&Health>().count(), 1);
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`]
    fn disable(&mut self, entity: Entity) -> Result<(), Error> {
        WorldState::of_mut(self).set_disabled(entity, true)
    }

    /// Undoes [`disable`](Self::disable). Change filters then see what has happened to the entity meanwhile.
    ///
    /// # Errors
    /// [`Error::Dead`]
    fn enable(&mut self, entity: Entity) -> Result<(), Error> {
        WorldState::of_mut(self).set_disabled(entity, false)
    }

    /// Whether the entity is alive and [disabled](Self::disable).
    #[must_use]
    fn is_disabled(&self, entity: Entity) -> bool {
        WorldState::of(self).is_disabled(entity)
    }

    /// The number of living entities.
    #[inline]
    #[must_use]
    fn len(&self) -> usize {
        WorldState::of(self).entities.len
    }

    /// Whether no entity is alive.
    #[inline]
    #[must_use]
    fn is_empty(&self) -> bool {
        World::len(self) == 0
    }

    /// A resource.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Default)] struct Score(u32);
    /// # world! { struct Game { resources: [Score] } } let mut game = Game::default();
    /// game.resource_mut::<Score>().0 += 100;
    /// assert_eq!(game.resource::<Score>().0, 100);
    /// ```
    #[inline]
    #[must_use]
    fn resource<R>(&self) -> &R
    where
        Self: HasResource<R>,
    {
        Store::of(self).resource()
    }

    /// A resource, in a guard that marks it changed when it is written.
    ///
    /// See [`resource`](Self::resource) for an example.
    #[inline]
    #[must_use]
    fn resource_mut<R>(&mut self) -> ResMut<'_, R>
    where
        Self: HasResource<R>,
    {
        const { Self::CATALOG.resources[<Self as HasResource<R>>::ID].refuse_state() };
        Store::of_mut(self).split().0.resource_mut()
    }

    /// Asks for the next value of a state, which comes at its next `transition`. The last request wins.
    ///
    /// See [`DespawnOnExit`](crate::DespawnOnExit) for an example.
    fn set_state<S>(&mut self, next: S)
    where
        Self: crate::schedule::HasState<S>,
    {
        crate::schedule::request(Store::of_mut(self), next);
    }

    /// The entities that have the read-only data `D`.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
    /// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
    /// game.spawn((Health(10), Player));
    /// game.spawn(Health(3));
    /// game.query_filtered_mut::<&mut Health, With<Player>>().for_each(|health| health.0 += 5);
    /// assert_eq!(game.query::<&Health>().iter().map(|health| health.0).sum::<i32>(), 18);
    /// ```
    #[inline]
    #[must_use]
    fn query<D: ReadOnlyData>(&self) -> Query<'_, D>
    where
        Self: HasData<D>,
    {
        World::query_filtered(self)
    }

    /// The entities that have the data `D`, which may write. A `D` such as `(&mut T, &T)` does not build.
    ///
    /// See [`query`](Self::query) for an example.
    #[inline]
    #[must_use]
    fn query_mut<D: QueryData>(&mut self) -> Query<'_, D>
    where
        Self: HasData<D>,
    {
        World::query_filtered_mut(self)
    }

    /// [`query`](Self::query), kept to the entities that pass `F`, such as [`With`](crate::With).
    #[inline]
    #[must_use]
    fn query_filtered<D: ReadOnlyData, F: Stateless>(&self) -> Query<'_, D, F>
    where
        Self: HasData<D> + HasFilter<F>,
    {
        Query::reading(Store::of(self))
    }

    /// [`query_mut`](Self::query_mut), kept to the entities that pass `F`.
    #[inline]
    #[must_use]
    fn query_filtered_mut<D: QueryData, F: Stateless>(&mut self) -> Query<'_, D, F>
    where
        Self: HasData<D> + HasFilter<F>,
    {
        Query::writing(Store::of_mut(self))
    }

    /// Sends an event to every reader.
    ///
    /// See [`drain`](Self::drain) for an example.
    #[inline]
    fn send<E>(&mut self, event: E)
    where
        Self: HasEvent<E>,
    {
        Store::of_mut(self).split().0.events::<E>().push(event);
    }

    /// Runs the observers of an event that is about no entity, and applies their commands.
    ///
    /// See [`On`](crate::On) for an example with an entity.
    ///
    /// # Errors
    /// [`Error::Endless`]
    #[inline]
    fn trigger<E: 'static>(&mut self, event: E) -> Result<(), Error> {
        Store::of_mut(self).trigger(None, event)
    }

    /// Runs the observers of an event for an entity, and applies their commands. There need not be any.
    ///
    /// See [`On`](crate::On) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Endless`]
    #[inline]
    fn trigger_on<E: 'static>(&mut self, entity: Entity, event: E) -> Result<(), Error> {
        Store::of_mut(self).trigger(Some(entity), event)
    }

    /// The `#[external]` events that were sent since they were last drained.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Clone, Debug, PartialEq)] struct Beep(u32);
    /// world! { struct Game { events: [#[external] Beep] } }
    /// let mut game = Game::default();
    /// game.send(Beep(440));
    /// assert_eq!(game.drain::<Beep>().collect::<Vec<_>>(), [Beep(440)]);
    /// ```
    fn drain<E: Clone>(&mut self) -> Drain<'_, E>
    where
        Self: HasExternal<E>,
    {
        Drain::new(Store::of_mut(self).split().0.events::<E>())
    }

    /// Adds an edge from `source` to `target`, or replaces its payload if it exists. In a
    /// `one_target` relation, it takes the place of the source's other edge.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Relation)] struct Owes(u32);
    /// # world! { struct Game { relations: [Owes] } } let mut game = Game::default();
    /// let (baker, miller) = (game.spawn(()), game.spawn(()));
    /// game.relate(baker, miller, Owes(5)).unwrap();
    /// assert_eq!(game.relations::<Owes>().target(baker), Some(miller));
    /// game.unrelate::<Owes>(baker, miller).unwrap();
    /// assert!(game.relations::<Owes>().is_empty());
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`], or [`Error::Cycle`] in an `acyclic` relation.
    fn relate<R: Relation>(&mut self, source: Entity, target: Entity, payload: R) -> Result<(), Error>
    where
        Self: HasRelation<R>,
    {
        WorldState::of_mut(self).relate(<Self as HasRelation<R>>::ID, source, target, payload)
    }

    /// Removes the edge from `source` to `target`.
    ///
    /// See [`relate`](Self::relate) for an example.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::NoEdge`]
    fn unrelate<R: Relation>(&mut self, source: Entity, target: Entity) -> Result<(), Error>
    where
        Self: HasRelation<R>,
    {
        WorldState::of_mut(self).unrelate::<R>(<Self as HasRelation<R>>::ID, source, target)
    }

    /// The edges of a relation.
    #[inline]
    #[must_use]
    fn relations<R: Relation>(&self) -> Relations<'_, R>
    where
        Self: HasRelation<R>,
    {
        Relations(WorldState::of(self).edges(<Self as HasRelation<R>>::ID))
    }

    /// The edges of a relation, to write the payload of one.
    ///
    /// See [`RelationsMut`] for an example.
    #[inline]
    #[must_use]
    fn relations_mut<R: Relation>(&mut self) -> RelationsMut<'_, R>
    where
        Self: HasRelation<R>,
    {
        RelationsMut(WorldState::of_mut(self).edges_mut(<Self as HasRelation<R>>::ID))
    }

    /// Runs a schedule or a view once.
    ///
    /// A panic in a system reaches the caller. The world is then safe to use: the writes and events
    /// so far are reported, and the commands that were not yet applied are dropped.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[system] fn count(mut frames: ResMut<u32>) { *frames += 1; }
    /// schedule! { Tick { stage update { count } } }
    /// # world! { struct Game { resources: [u32], schedules: [Tick] } } let mut game = Game::default();
    /// (0..3).for_each(|_| game.run::<Tick>());
    /// assert_eq!((*game.resource::<u32>(), game.current_tick()), (3, 3));
    /// ```
    #[inline]
    fn run<S>(&mut self)
    where
        Self: Runs<S>,
    {
        crate::schedule::run::<Self, S, ()>(self, &mut ());
    }

    /// [`run`](Self::run), with a value that its systems can take as [`Ctx`](crate::Ctx).
    ///
    /// See [`Ctx`](crate::Ctx) for an example.
    #[inline]
    fn run_with<S>(&mut self, context: &mut impl Context<Self, S>) {
        context.run(self);
    }

    /// The order in which a schedule's systems run, and why.
    ///
    /// ```
    /// # use ecs::prelude::*; #[system] fn earn(_: ResMut<u32>) {} #[system] fn report(_: Res<u32>) {}
    /// schedule! { Tick { stage update { earn -> report } } }
    /// # world! { struct Game { resources: [u32], schedules: [Tick] } }
    /// let plan = Game::default().plan::<Tick>().to_string();
    /// assert!(plan.contains("after earn (arrow: earn writes u32, report reads it)"));
    /// ```
    #[must_use]
    fn plan<S>(&self) -> SchedulePlan
    where
        Self: Plans<S>,
    {
        SchedulePlan { plan: Self::PLAN, catalog: Self::CATALOG }
    }

    /// How many runs of schedules have started. Nested runs count, and views do not.
    #[inline]
    #[must_use]
    fn current_tick(&self) -> u64 {
        WorldState::of(self).tick
    }

    /// The commands that could not be applied in the last run and the runs nested in it.
    #[must_use]
    fn skipped_commands(&self) -> &[SkippedCommand] {
        &WorldState::of(self).skipped
    }

    /// The errors that systems returned in the last run, of a schedule or a view, and in the runs nested in it. They
    /// come in the order in which commands are applied.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[system] fn parse(text: Res<String>, mut number: ResMut<u32>) -> Result<(), std::num::ParseIntError> {
    ///     *number = text.parse()?;
    ///     Ok(())
    /// }
    /// # schedule! { Tick { stage update { parse } } }
    /// # world! { struct Game { resources: [String, u32], schedules: [Tick] } } let mut game = Game::default();
    /// game.run::<Tick>();
    /// assert_eq!(game.system_errors()[0].to_string(), "`parse` failed: cannot parse integer from empty string");
    /// ```
    #[must_use]
    fn system_errors(&self) -> &[SystemError] {
        &WorldState::of(self).errors
    }

    /// A number that rises with each change to a `versioned` component or one of its tracked
    /// fields; `None` if the entity is dead or lacks it. A restore sets it back.
    ///
    /// ```
    /// # use ecs::prelude::*; schedule! { Tick { stage update {} } }
    /// #[derive(Component)] #[component(versioned, stamped)] struct Health(i32);
    /// # world! { struct Game { components: [Health], schedules: [Tick] } } let mut game = Game::default();
    /// let hero = game.spawn(Health(10));
    /// let seen = game.version::<Health>(hero);
    /// game.run::<Tick>();
    /// game.set(hero, Health(9)).unwrap();
    /// assert!(game.version::<Health>(hero) > seen);
    /// assert_eq!(game.stamp::<Health>(hero), Some(1));
    /// ```
    #[must_use]
    fn version<T: Tracked<Component: Versioned>>(&self, entity: Entity) -> Option<u64>
    where
        Self: Has<T::Component>,
    {
        History::<T>::new(Store::of(self)).version(entity)
    }

    /// The [tick](Self::current_tick) of the last change to a `stamped` component or one of its tracked
    /// fields; `None` if the entity is dead or lacks it.
    ///
    /// See [`version`](Self::version) for an example.
    #[must_use]
    fn stamp<T: Tracked<Component: Stamped>>(&self, entity: Entity) -> Option<u64>
    where
        Self: Has<T::Component>,
    {
        History::<T>::new(Store::of(self)).stamp(entity)
    }

    /// Finds entities by their value of `T`, which the world lists under `indexes`. It first catches up with the
    /// changes since it was last read.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, PartialEq, Eq, Hash)] struct Cell(u32);
    /// world! { struct Game { components: [Cell], indexes: [Cell] } }
    /// let mut game = Game::default();
    /// let scout = game.spawn(Cell(3));
    /// game.set(scout, Cell(4)).unwrap();
    /// assert!(game.index::<Cell>().get(&Cell(4)).eq([scout]));
    /// ```
    #[must_use]
    fn index<T: Indexable>(&self) -> Index<'_, T>
    where
        Self: HasIndex<T>,
    {
        Index::new(Store::of(self))
    }

    /// A copy of the whole state, to [`restore`](Self::restore) later.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone)] struct Health(i32);
    /// # world! { struct Game { components: [Health] } } let mut game = Game::default();
    /// let hero = game.spawn(Health(10));
    /// let checkpoint = game.snapshot();
    /// game.despawn(hero).unwrap();
    /// game.restore(&checkpoint);
    /// assert_eq!(game.get::<Health>(hero).unwrap().0, 10);
    /// ```
    #[must_use]
    fn snapshot(&self) -> Snapshot<Self>
    where
        Self: Rollback,
    {
        Snapshot::of(Store::of(self))
    }

    /// [`snapshot`](Self::snapshot) into the memory of an older one.
    fn snapshot_into(&self, snapshot: &mut Snapshot<Self>)
    where
        Self: Rollback,
    {
        snapshot.retake(Store::of(self));
    }

    /// Goes back to a snapshot, after which the same calls give the same results as they did then. No hook runs.
    /// Views keep their state, and are told of everything that exists and of what has vanished.
    ///
    /// See [`snapshot`](Self::snapshot) for an example.
    fn restore(&mut self, snapshot: &Snapshot<Self>)
    where
        Self: Rollback,
    {
        Store::of_mut(self).clone_from(&snapshot.0);
    }

    /// A hash of all that decides the world's future, the same on every platform.
    ///
    /// Views, `Transient` values and the order of the world's lists do not show. It may change
    /// between releases of this crate, so compare it between peers and do not store it.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, serde::Serialize)] struct Health(i32);
    /// # world! { struct Game { components: [Health] } }
    /// let (mut ours, mut theirs) = (Game::default(), Game::default());
    /// ours.spawn(Health(10));
    /// theirs.spawn(Health(9));
    /// assert_ne!(ours.checksum(), theirs.checksum());
    /// assert!(ours.diff(&theirs).unwrap().to_string().contains("`Health` of entity 0v1"));
    /// ```
    ///
    /// # Panics
    /// If the `Serialize` of a value fails.
    #[cfg(feature = "serde")]
    #[must_use]
    fn checksum(&self) -> u64
    where
        Self: Checksum,
    {
        serial::checksum(self)
    }

    /// Where two worlds differ; `None` if their checksums cover the same state. Entities and their
    /// components come first, by index and then by stable name.
    ///
    /// See [`checksum`](Self::checksum) for an example.
    ///
    /// # Panics
    /// If the `Serialize` of a value fails.
    #[cfg(feature = "serde")]
    #[must_use]
    fn diff(&self, other: &Self) -> Option<Difference>
    where
        Self: Checksum,
    {
        serial::diff(self, other)
    }

    /// All that decides the world's future, for any serde format: `postcard::to_allocvec(&game.save())`.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, serde::Serialize, serde::Deserialize)] struct Health(i32);
    /// # world! { struct Game { components: [Health] } } let mut game = Game::default();
    /// let hero = game.spawn(Health(7));
    /// let bytes = postcard::to_allocvec(&game.save()).unwrap();
    /// let mut later = Game::default();
    /// later.load(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    /// assert_eq!(later.get::<Health>(hero).unwrap().0, 7);
    /// ```
    #[cfg(feature = "serde")]
    #[must_use]
    fn save(&self) -> Save<'_, Self>
    where
        Self: Persist,
    {
        Save::of(Store::of(self))
    }

    /// Replaces the state with that of a [`save`](Self::save). No hook runs. Views keep their state,
    /// and are told as after a [`restore`](Self::restore). What the save lacks starts as in a new world.
    ///
    /// See [`save`](Self::save) for an example.
    ///
    /// # Errors
    /// A [`LoadError`] with the cause. The world is then untouched.
    #[cfg(feature = "serde")]
    fn load<'de>(&mut self, deserializer: impl serde::Deserializer<'de>) -> Result<(), LoadError>
    where
        Self: Persist,
    {
        serial::load(self, deserializer, serial::refuse_unknown)
    }

    /// [`load`](Self::load) that passes over the data for which this world has no type or `Local`,
    /// and returns its keys, such as `component:Mana`.
    ///
    /// # Errors
    /// As for `load`, but never [`LoadError::Unknown`] or [`LoadError::Ambiguous`].
    #[cfg(feature = "serde")]
    fn load_skipping_unknown<'de>(
        &mut self,
        deserializer: impl serde::Deserializer<'de>,
    ) -> Result<Vec<alloc::string::String>, LoadError>
    where
        Self: Persist,
    {
        serial::load(self, deserializer, Ok)
    }

    /// What was added, changed and removed since `reader` last asked. From the first call on, the
    /// world marks writes to every component.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(i32);
    /// # world! { struct Game { components: [Health] } }
    /// let (mut server, mut client, mut reader) = (Game::default(), Game::default(), ecs::DeltaReader::default());
    /// let hero = server.spawn(Health(7));
    /// client.apply_delta(&server.delta(&mut reader)).unwrap();
    /// assert_eq!(client.get::<Health>(hero).unwrap().0, 7);
    /// ```
    #[cfg(feature = "serde")]
    #[must_use]
    fn delta(&mut self, reader: &mut DeltaReader<Self>) -> Delta<Self>
    where
        Self: Replicate,
    {
        serial::gather(self, reader)
    }

    /// Makes this world's entities, ids included, components, edges and resources follow another's.
    /// Change filters and readers see it like any other write, but no hook runs. The deltas of one
    /// reader must come in order; an empty world can start over with the first of any reader.
    ///
    /// See [`delta`](Self::delta) for an example.
    ///
    /// # Errors
    /// [`LoadError::OutOfOrder`], or [`LoadError::Inconsistent`] if it follows other deltas than this
    /// world got, does not fit its entities and edges, or asks for too much memory. The world is then untouched.
    #[cfg(feature = "serde")]
    fn apply_delta(&mut self, delta: &Delta<Self>) -> Result<(), LoadError>
    where
        Self: Replicate,
    {
        serial::apply(self, delta)
    }

    /// Sets how much memory a save, or a reader's deltas together, may ask for beyond their values and
    /// 256 bytes for each of their own. The default is 16 MiB, and writers pad their output to keep to that.
    #[cfg(feature = "serde")]
    fn set_load_allowance(&mut self, bytes: usize) {
        WorldState::of_mut(self).settings.load_allowance = Some(bytes as u64);
    }

    /// A group, named by its members in the listed order.
    #[must_use]
    fn group<M: Members>(&self) -> Group<'_, M>
    where
        Self: HasGroup<M>,
    {
        Group { storage: &WorldState::of(self).storage, id: Self::ID, members: PhantomData }
    }

    /// A group, to write or sort.
    ///
    /// See [`Group`] for an example.
    #[must_use]
    fn group_mut<M: Members>(&mut self) -> GroupMut<'_, M>
    where
        Self: HasGroup<M>,
    {
        GroupMut { storage: &mut WorldState::of_mut(self).storage, id: Self::ID, members: PhantomData }
    }

    /// A sector, named by its members in the listed order.
    #[must_use]
    fn sector<M: Members>(&self) -> Sector<'_, M>
    where
        Self: HasSector<M>,
    {
        Sector { table: &WorldState::of(self).storage.sectors()[Self::ID], members: PhantomData }
    }

    /// A sector, to compact or pin.
    ///
    /// See [`Sector`] for an example.
    #[must_use]
    fn sector_mut<M: Members>(&mut self) -> SectorMut<'_, M>
    where
        Self: HasSector<M>,
    {
        SectorMut { state: WorldState::of_mut(self), id: Self::ID, members: PhantomData }
    }

    /// Allocates room for the values of `additional` more entities with the components of `B`.
    fn reserve<B: Bundle<Self>>(&mut self, additional: usize) {
        for &id in BundleInfo::of::<Self, B>().ids() {
            WorldState::of_mut(self).storage.reserve(id, additional);
        }
    }

    /// Frees the memory that the living entities do not need. It changes no checksum and no later id.
    fn shrink_to_fit(&mut self) {
        WorldState::of_mut(self).shrink_to_fit();
    }

    /// Memory and occupancy per component.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// game.spawn_batch((0..16).map(Health));
    /// let health = &game.memory().components[0];
    /// assert_eq!((health.name, health.len, health.occupancy), ("Health", 16, 0.25)); // 16 in a block of 64
    /// ```
    #[must_use]
    fn memory(&self) -> MemoryReport {
        WorldState::of(self).memory()
    }

    /// A value that `{:?}` shows as the entity with the names of its components:
    /// `Entity(3v1) {Position, Health}`.
    #[must_use]
    fn inspect(&self, entity: Entity) -> impl fmt::Debug {
        WorldState::of(self).inspect(entity)
    }

    /// Chooses the instruction set for this world's systems. A new world uses the widest, unless the
    /// environment variable `ECS_VECTOR_WIDTH` is `baseline`; with any other value but `widest`, making
    /// a world panics.
    fn set_vector_width(&mut self, width: VectorWidth) {
        WorldState::of_mut(self).settings.width = Width::at_most(width);
    }

    /// What this world's systems run with: `Baseline` also if the processor has nothing wider. Unoptimized code
    /// has fewer wide loops.
    #[must_use]
    fn vector_width(&self) -> VectorWidth {
        WorldState::of(self).settings.width.get()
    }

    /// Allows or forbids the use of other threads. A new world allows it. Results do not change.
    fn set_parallel(&mut self, allowed: bool) {
        WorldState::of_mut(self).settings.threads = allowed;
    }

    /// A handle through which other threads can queue commands for this world.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); schedule! { Tick { stage update {} } }
    /// # world! { struct Game { components: [Health], schedules: [Tick] } } let mut game = Game::default();
    /// let sender = game.command_sender();
    /// let loader = std::thread::spawn(move || sender.send(|commands| commands.spawn(Health(10))));
    /// loader.join().unwrap().unwrap();
    /// game.run::<Tick>();
    /// assert_eq!(game.len(), 1);
    /// ```
    #[cfg(feature = "std")]
    #[must_use]
    fn command_sender(&mut self) -> super::CommandSender<Self> {
        super::CommandSender::new(self)
    }
}

impl<W: Declared> World for W {}
