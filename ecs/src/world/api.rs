//! The methods of every world.

use super::{Bundle, Context, Core, Declared, Group, GroupMut, Members, MemoryReport, Plans, Rollback, Sector};
use super::{Has, HasEvent, HasExternal, HasGroup, HasRelation, HasResource, HasSector, Runs};
use super::{SectorMut, Snapshot, Store};
use crate::change::{Stamped, Tracked, Versioned};
#[cfg(feature = "serde")]
use crate::lockstep::{self, Checksum, Delta, DeltaReader, Difference, LoadError, Persist, Replicate, Save};
use crate::query::{HasData, HasFilter, QueryData, ReadOnlyData, Selection, Stateless, width};
use crate::schedule::check_query;
use crate::system::{Access, Fetch};
use crate::{Component, Drain, Entity, Error, History, Mut, Query, Relation, Relations, ResMut};
use crate::{SchedulePlan, SkippedCommand, VectorWidth};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

// An unoptimized build gives every inlined call stack slots of its own, so it must not inline these.
/// The methods of every type that [`world!`](crate::world) declares.
///
/// They are on a trait so that the type's own `impl` is free for its user. An own method with one of
/// these names comes first, unless it takes `&mut self` and this one `&self`. A call that names a
/// type which the world does not list does not compile.
pub trait World: Declared {
    /// Creates an entity with the components of a bundle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spawn(&mut self, bundle: impl Bundle<Self>) -> Entity {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).spawn::<Self, _>(bundle) }
    }

    /// Creates an entity for each bundle. It gives the ids that as many calls of `spawn` would, faster.
    #[inline]
    fn spawn_batch(&mut self, bundles: impl IntoIterator<Item = impl Bundle<Self>>) -> Vec<Entity> {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).spawn_batch::<Self, _>(bundles.into_iter()) }
    }

    /// Removes an entity with its components and edges, and the entities that its relations take with it.
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        Core::of_mut(self).despawn(entity, const { Self::CATALOG.stride() })
    }

    /// Despawns every entity. Hooks run and removals are reported; resources and events stay.
    fn clear(&mut self) {
        Core::of_mut(self).clear();
    }

    /// Adds the components of a bundle to an entity, overwriting those that it has.
    ///
    /// # Errors
    /// [`Error::Dead`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn insert(&mut self, entity: Entity, bundle: impl Bundle<Self>) -> Result<(), Error> {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).insert::<Self, _>(entity, bundle) }
    }

    /// [`insert`](Self::insert) for each pair in turn. It is faster where neighbouring entities follow each other.
    ///
    /// # Errors
    /// [`Error::Dead`] for the first such entity. The pairs before it are inserted, and those after it
    /// stay in the iterator.
    #[inline]
    fn insert_batch(&mut self, items: impl IntoIterator<Item = (Entity, impl Bundle<Self>)>) -> Result<(), Error> {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).insert_batch::<Self, _>(items.into_iter()) }
    }

    /// Overwrites a component that the entity has.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        if !World::has::<T>(self, entity) {
            return Err(Core::of(self).absence(entity, Self::ID));
        }
        // SAFETY: this is the core of a `Self`, and the entity has a `T`.
        unsafe { Core::of_mut(self).overwrite::<Self, T>(entity, value) };
        Ok(())
    }

    /// Removes a component. [`Removed`](crate::Removed) readers get its last value.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove<T: Component>(&mut self, entity: Entity) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).remove::<Self, T>(entity) }
    }

    /// [`remove`](Self::remove) for each entity in turn. It is faster where neighbours follow each other.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Missing`] for the first such entity. Those before it have lost the
    /// component, and those after it stay in the iterator.
    #[inline]
    fn remove_batch<T: Component>(&mut self, entities: impl IntoIterator<Item = Entity>) -> Result<(), Error>
    where
        Self: Has<T>,
    {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).remove_batch::<Self, T>(entities.into_iter()) }
    }

    /// Removes a component and returns it. `None`, with nothing changed, if the entity is dead or
    /// lacks it, or if it is [pinned](crate::Pinned).
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<T: Component>(&mut self, entity: Entity) -> Option<T>
    where
        Self: Has<T>,
    {
        // SAFETY: this is the core of a `Self`.
        unsafe { Core::of_mut(self).take::<Self, T>(entity) }
    }

    /// A component of an entity; `None` if the entity is dead or lacks it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn get<T: Component>(&self, entity: Entity) -> Option<&T>
    where
        Self: Has<T>,
    {
        if !World::has::<T>(self, entity) {
            return None;
        }
        // SAFETY: this is the core of a `Self`, and the entity has a `T`.
        Some(unsafe { &*Core::of(self).column::<Self, T>().locate(entity.slot()) })
    }

    /// A component of an entity, in a guard that marks it changed when it is written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>>
    where
        Self: Has<T>,
    {
        if !World::has::<T>(self, entity) {
            return None;
        }
        // SAFETY: this is the core of a `Self`, and the entity has a `T`.
        Some(unsafe { Core::of_mut(self).guard::<Self, T>(entity) })
    }

    /// Whether the entity is alive and has a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    fn has<T>(&self, entity: Entity) -> bool
    where
        Self: Has<T>,
    {
        let core = Core::of(self);
        // SAFETY: this is the core of a `Self`.
        core.holds(unsafe { core.column::<Self, T>() }, entity)
    }

    /// Whether the entity is alive.
    #[inline]
    #[must_use]
    fn contains(&self, entity: Entity) -> bool {
        Core::of(self).entities.contains(entity)
    }

    /// The number of living entities.
    #[inline]
    #[must_use]
    fn len(&self) -> usize {
        Core::of(self).entities.len
    }

    /// Whether no entity is alive.
    #[inline]
    #[must_use]
    fn is_empty(&self) -> bool {
        World::len(self) == 0
    }

    /// A resource.
    #[inline]
    #[must_use]
    fn resource<R>(&self) -> &R
    where
        Self: HasResource<R>,
    {
        // SAFETY: the cell holds an `R`, and no system is running.
        unsafe { &*Core::of(self).resources[Self::ID].read().value() }
    }

    /// A resource, in a guard that marks it changed when it is written.
    #[inline]
    #[must_use]
    fn resource_mut<R>(&mut self) -> ResMut<'_, R>
    where
        Self: HasResource<R>,
    {
        // SAFETY: the cell holds an `R`.
        unsafe { ResMut::of(Core::of_mut(self).resources[Self::ID].get_mut()) }
    }

    /// The entities that have the read-only data `D`.
    #[inline]
    #[must_use]
    fn query<D: ReadOnlyData>(&self) -> Query<'_, D>
    where
        Self: HasData<D>,
    {
        World::query_filtered(self)
    }

    /// The entities that have the data `D`, which may write. Data that aliases does not build.
    #[inline]
    #[must_use]
    fn query_mut<D: QueryData>(&mut self) -> Query<'_, D>
    where
        Self: HasData<D>,
    {
        World::query_filtered_mut(self)
    }

    /// [`query`](Self::query), kept to the entities that pass `F`.
    #[inline]
    #[must_use]
    fn query_filtered<D: ReadOnlyData, F: Stateless>(&self) -> Query<'_, D, F>
    where
        Self: HasData<D> + HasFilter<F>,
    {
        // SAFETY: the data only reads.
        unsafe { query_on(self) }
    }

    /// [`query_mut`](Self::query_mut), kept to the entities that pass `F`.
    #[inline]
    #[must_use]
    fn query_filtered_mut<D: QueryData, F: Stateless>(&mut self) -> Query<'_, D, F>
    where
        Self: HasData<D> + HasFilter<F>,
    {
        // SAFETY: the world is borrowed mutably for as long as the query lives.
        unsafe { query_on(self) }
    }

    /// Sends an event to every reader.
    #[inline]
    fn send<E>(&mut self, event: E)
    where
        Self: HasEvent<E>,
    {
        // SAFETY: the stream holds `E`.
        unsafe { Core::of_mut(self).events[Self::ID].typed_mut::<E>() }.push(event);
    }

    /// The `#[external]` events that were sent since they were last drained.
    fn drain<E: Clone>(&mut self) -> Drain<'_, E>
    where
        Self: HasExternal<E>,
    {
        // SAFETY: the stream holds `E`.
        Drain::new(unsafe { Core::of_mut(self).events[Self::ID].typed_mut::<E>() })
    }

    /// Adds an edge from `source` to `target`, or replaces its payload if it exists. In a
    /// `one_target` relation, it takes the place of the source's other edge.
    ///
    /// # Errors
    /// [`Error::Dead`], or [`Error::Cycle`] in an `acyclic` relation.
    fn relate<R: Relation>(&mut self, source: Entity, target: Entity, payload: R) -> Result<(), Error>
    where
        Self: HasRelation<R>,
    {
        // SAFETY: the id is that of `R`.
        unsafe { Core::of_mut(self).relate(<Self as HasRelation<R>>::ID, source, target, payload) }
    }

    /// Removes the edge from `source` to `target`.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::NoEdge`]
    fn unrelate<R: Relation>(&mut self, source: Entity, target: Entity) -> Result<(), Error>
    where
        Self: HasRelation<R>,
    {
        // SAFETY: the id is that of `R`.
        unsafe { Core::of_mut(self).unrelate::<R>(<Self as HasRelation<R>>::ID, source, target) }
    }

    /// The edges of a relation.
    #[inline]
    #[must_use]
    fn relations<R: Relation>(&self) -> Relations<'_, R>
    where
        Self: HasRelation<R>,
    {
        // SAFETY: the id is that of `R`.
        Relations(unsafe { Core::of(self).edges(<Self as HasRelation<R>>::ID) })
    }

    /// Runs a schedule or a view once.
    ///
    /// A panic in a system reaches the caller. The world is then safe to use: the writes and events
    /// so far are reported, and the commands that were not yet applied are dropped.
    #[inline]
    fn run<S>(&mut self)
    where
        Self: Runs<S>,
    {
        crate::schedule::run::<Self, S, ()>(self, &mut ());
    }

    /// [`run`](Self::run), with a value that its systems can take as [`Ctx`](crate::Ctx).
    #[inline]
    fn run_with<S>(&mut self, context: &mut impl Context<Self, S>) {
        context.run(self);
    }

    /// The order in which a schedule's systems run, and why.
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
        Core::of(self).tick
    }

    /// The commands that could not be applied in the last run and the runs nested in it.
    #[must_use]
    fn skipped_commands(&self) -> &[SkippedCommand] {
        &Core::of(self).skipped
    }

    /// A number that rises with each change to a `versioned` component or one of its tracked
    /// fields; `None` if the entity is dead or lacks it. A restore sets it back.
    #[must_use]
    fn version<T: Tracked<Component: Versioned>>(&self, entity: Entity) -> Option<u64>
    where
        Self: Has<T::Component>,
    {
        // SAFETY: this is the core of a `Self`, which is borrowed.
        unsafe { History::<T>::new::<Self>(Core::of(self)) }.version(entity)
    }

    /// The [tick](Self::current_tick) of the last change to a `stamped` component or one of its tracked
    /// fields; `None` if the entity is dead or lacks it.
    #[must_use]
    fn stamp<T: Tracked<Component: Stamped>>(&self, entity: Entity) -> Option<u64>
    where
        Self: Has<T::Component>,
    {
        // SAFETY: this is the core of a `Self`, which is borrowed.
        unsafe { History::<T>::new::<Self>(Core::of(self)) }.stamp(entity)
    }

    /// A copy of the whole state, to [`restore`](Self::restore) later.
    #[must_use]
    fn snapshot(&self) -> Snapshot<Self>
    where
        Self: Rollback,
    {
        Snapshot(Box::new(Store::of(self).clone()))
    }

    /// [`snapshot`](Self::snapshot) into the memory of an older one.
    fn snapshot_into(&self, snapshot: &mut Snapshot<Self>)
    where
        Self: Rollback,
    {
        Store::clone_from(&mut snapshot.0, Store::of(self));
    }

    /// Goes back to a snapshot, so that the world has the future that it had then. No hook runs.
    /// Views keep their state, and are told of everything that exists and of what has vanished.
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
    /// # Panics
    /// If the `Serialize` of a value fails.
    #[cfg(feature = "serde")]
    #[must_use]
    fn checksum(&self) -> u64
    where
        Self: Checksum,
    {
        lockstep::checksum(self)
    }

    /// Where two worlds differ; `None` if their checksums cover the same state. Entities and their
    /// components come first, by index and then by stable name.
    ///
    /// # Panics
    /// If the `Serialize` of a value fails.
    #[cfg(feature = "serde")]
    #[must_use]
    fn diff(&self, other: &Self) -> Option<Difference>
    where
        Self: Checksum,
    {
        lockstep::diff(self, other)
    }

    /// All that decides the world's future, for any serde format: `postcard::to_allocvec(&game.save())`.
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
    /// # Errors
    /// A [`LoadError`] with the cause. The world is then untouched.
    #[cfg(feature = "serde")]
    fn load<'de>(&mut self, deserializer: impl serde::Deserializer<'de>) -> Result<(), LoadError>
    where
        Self: Persist,
    {
        lockstep::load(self, deserializer, lockstep::refuse_unknown)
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
        lockstep::load(self, deserializer, Ok)
    }

    /// What was added, changed and removed since `reader` last asked. From the first call on, the
    /// world marks writes to every component.
    #[cfg(feature = "serde")]
    #[must_use]
    fn delta(&mut self, reader: &mut DeltaReader<Self>) -> Delta<Self>
    where
        Self: Replicate,
    {
        lockstep::gather(self, reader)
    }

    /// Makes this world's entities, ids included, components, edges and resources follow another's.
    /// Change filters and readers see it like any other write, but no hook runs. The deltas of one
    /// reader must come in order; an empty world can start over with the first of any reader.
    ///
    /// # Errors
    /// [`LoadError::OutOfOrder`], or [`LoadError::Inconsistent`] if it follows other deltas than this
    /// world got, does not fit its entities and edges, or asks for too much memory. The world is then untouched.
    #[cfg(feature = "serde")]
    fn apply_delta(&mut self, delta: &Delta<Self>) -> Result<(), LoadError>
    where
        Self: Replicate,
    {
        lockstep::apply(self, delta)
    }

    /// Sets how much memory a save, or a reader's deltas together, may ask for beyond their values and
    /// 256 bytes for each of their own. The default is 16 MiB, and writers pad their output to keep to that.
    #[cfg(feature = "serde")]
    fn set_load_allowance(&mut self, bytes: usize) {
        Core::of_mut(self).replication.allowance = bytes as u64;
    }

    /// A group, named by its members in the listed order.
    #[must_use]
    fn group<M: Members>(&self) -> Group<'_, M>
    where
        Self: HasGroup<M>,
    {
        Group { core: Core::of(self), id: Self::ID, members: PhantomData }
    }

    /// A group, to write or sort.
    #[must_use]
    fn group_mut<M: Members>(&mut self) -> GroupMut<'_, M>
    where
        Self: HasGroup<M>,
    {
        GroupMut { core: Core::of_mut(self), id: Self::ID, members: PhantomData }
    }

    /// A sector, named by its members in the listed order.
    #[must_use]
    fn sector<M: Members>(&self) -> Sector<'_, M>
    where
        Self: HasSector<M>,
    {
        Sector { table: &Core::of(self).storage.sectors[Self::ID], members: PhantomData }
    }

    /// A sector, to compact or pin.
    #[must_use]
    fn sector_mut<M: Members>(&mut self) -> SectorMut<'_, M>
    where
        Self: HasSector<M>,
    {
        SectorMut { core: Core::of_mut(self), id: Self::ID, members: PhantomData }
    }

    /// Allocates room for the values of `additional` more entities with the components of `B`.
    fn reserve<B: Bundle<Self>>(&mut self, additional: usize) {
        for &id in super::BundleInfo::of::<Self, B>().ids() {
            Core::of_mut(self).storage.reserve(id, additional);
        }
    }

    /// Frees the memory that the living entities do not need. It changes no checksum and no later id.
    fn shrink_to_fit(&mut self) {
        Core::of_mut(self).shrink_to_fit();
    }

    /// Memory and occupancy per component.
    #[must_use]
    fn memory(&self) -> MemoryReport {
        Core::of(self).memory()
    }

    /// A value that `{:?}` shows as the entity with the names of its components:
    /// `Entity(3v1) {Position, Health}`.
    #[must_use]
    fn inspect(&self, entity: Entity) -> impl fmt::Debug {
        Core::of(self).inspect(entity)
    }

    /// Chooses the instruction set for this world's systems. A new world uses the widest, unless the
    /// environment variable `ECS_VECTOR_WIDTH` is `baseline`; with any other value but `widest`, making
    /// a world panics.
    fn set_vector_width(&mut self, width: VectorWidth) {
        Core::of_mut(self).wide = width == VectorWidth::Widest && width::is_available();
    }

    /// What this world's systems run with: `Baseline` also if the processor has nothing wider.
    #[must_use]
    fn vector_width(&self) -> VectorWidth {
        if Core::of(self).wide { VectorWidth::Widest } else { VectorWidth::Baseline }
    }

    /// Allows or forbids the use of other threads. A new world allows it. Results do not change.
    fn set_parallel(&mut self, allowed: bool) {
        Core::of_mut(self).threads = allowed;
    }

    /// A handle through which other threads can queue commands for this world.
    #[cfg(feature = "std")]
    #[must_use]
    fn command_sender(&mut self) -> super::CommandSender<Self> {
        super::CommandSender::new(self)
    }
}

impl<W: Declared> World for W {}

/// # Safety
/// If `D` writes, the world is borrowed mutably for as long as the query lives.
#[inline(always)]
unsafe fn query_on<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: Stateless>(world: &W) -> Query<'_, D, F> {
    const { check_query(W::CATALOG, &Access::Query(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS])) };
    // SAFETY: same contract; the data does not alias, and the filter takes no slot.
    unsafe { Query::new(Selection::new::<W>(&mut Fetch::for_world(Core::of(world)))) }
}
