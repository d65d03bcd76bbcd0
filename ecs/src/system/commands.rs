//! Structural changes that wait for the end of the stage.

#![forbid(unsafe_code)]

use super::fetch::IdSource;
use super::{Param, Repeatable, Shareable};
use crate::base::bits::{OneBit, bit, ones};
use crate::component::Component;
use crate::entity::{Entity, Error};
use crate::relation::Relation;
use crate::storage::SpanEntities;
use crate::store::HasEvent;
use crate::store::{Bundle, BundleInfo, Command, CommandBuffer, CommandName, Declared, Has, HasRelation, Store};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// The entities of a span that have queued their own despawn.
///
/// A loop that may push a command cannot vectorize, and one that sets a bit can. So `despawn` of the current entity
/// only sets a bit, and the bits become commands before any other command is queued and when the span ends. The queue
/// then holds what it would have held without this.
struct DespawnMask<'a> {
    mask: &'a mut u64,
    span: &'a SpanEntities<'a>,
}

impl DespawnMask<'_> {
    #[inline(always)]
    fn flush<W: Declared>(&mut self, buffer: &mut CommandBuffer) {
        if *self.mask != 0 {
            queue_despawns::<W>(buffer, *self.span, core::mem::take(self.mask));
        }
    }
}

#[inline]
fn queue_despawns<W: Declared>(buffer: &mut CommandBuffer, span: SpanEntities<'_>, mask: u64) {
    ones(mask).for_each(|bit| queue_despawn::<W>(buffer, span.at(bit)));
}

#[inline]
fn queue_despawn<W: Declared>(buffer: &mut CommandBuffer, entity: Entity) {
    buffer.push::<W, { CommandName::Despawn as usize }, _>(move |store: &mut Store<W>| store.despawn(entity));
}

/// A system parameter that queues changes to which entities, components and edges exist.
///
/// They are applied when the stage ends, in plan order and then in the order of the calls. One
/// that cannot be applied is skipped, and [`World::skipped_commands`](crate::World::skipped_commands) lists it.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system]
/// fn reap(entity: Entity, #[read] health: &Health, mut commands: Commands<Game>) {
///     if health.0 <= 0 { commands.despawn(entity); }
/// }
/// # schedule! { Tick { stage update { reap } } } world! { struct Game { components: [Health], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.spawn_batch([Health(0), Health(10)]);
/// game.run::<Tick>();
/// assert_eq!(game.len(), 1);
/// ```
pub struct Commands<'a, W> {
    buffer: &'a mut CommandBuffer,
    /// Despawns that come after all in `buffer`.
    despawns: Option<DespawnMask<'a>>,
    /// The entity that a per-entity system is called for, and its bit in the span, until it is despawned.
    current: Option<(Entity, usize)>,
    world: PhantomData<fn(W) -> W>,
}

impl<'a, W: Declared> Commands<'a, W> {
    #[inline(always)]
    pub(crate) fn new(buffer: &'a mut CommandBuffer) -> Self {
        Self { buffer, despawns: None, current: None, world: PhantomData }
    }

    /// The buffer, with all that was queued so far.
    #[inline(always)]
    fn flushed(&mut self) -> &mut CommandBuffer {
        if let Some(despawns) = &mut self.despawns {
            despawns.flush::<W>(self.buffer);
        }
        self.buffer
    }

    #[inline(always)]
    pub(crate) fn push<const NAME: usize>(&mut self, command: impl Command<W>) {
        self.flushed().push::<W, NAME, _>(command);
    }

    /// Queues a new entity, which gets its id when applied. A [`Spawner`] gives the id at once.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::Spawn as usize }>(|store: &mut Store<W>| {
            store.spawn(bundle);
            Ok(())
        });
    }

    /// Queues [`World::spawn_at`](crate::World::spawn_at).
    #[inline]
    pub fn spawn_at(&mut self, entity: Entity, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::SpawnAt as usize }>(move |store: &mut Store<W>| store.spawn_as(entity, bundle));
    }

    /// Queues [`World::spawn_batch`](crate::World::spawn_batch). The iterator is run at once, so it may borrow.
    #[inline]
    pub fn spawn_batch(&mut self, bundles: impl IntoIterator<Item = impl Bundle<W>>) {
        let bundles: Vec<_> = bundles.into_iter().collect();
        self.push::<{ CommandName::SpawnBatch as usize }>(|store: &mut Store<W>| {
            store.spawn_batch(bundles.into_iter());
            Ok(())
        });
    }

    /// Queues [`World::despawn`](crate::World::despawn).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn despawn(&mut self, entity: Entity) {
        match (self.current.take_if(|&mut (current, _)| current == entity), &mut self.despawns) {
            (Some((_, position)), Some(despawns)) => *despawns.mask |= bit(position),
            _ => queue_despawn::<W>(self.flushed(), entity),
        }
    }

    /// Queues [`World::insert`](crate::World::insert).
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::Insert as usize }>(move |store: &mut Store<W>| store.insert(entity, bundle));
    }

    /// Queues [`World::insert_if_absent`](crate::World::insert_if_absent).
    #[inline]
    pub fn insert_if_absent(&mut self, entity: Entity, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::InsertIfAbsent as usize }>(move |store: &mut Store<W>| {
            store.insert_if_absent(entity, bundle)
        });
    }

    /// Queues [`World::remove_bundle`](crate::World::remove_bundle).
    #[inline]
    pub fn remove_bundle<B: Bundle<W>>(&mut self, entity: Entity) {
        self.push::<{ CommandName::RemoveBundle as usize }>(move |store: &mut Store<W>| {
            store.remove_bundle::<B>(entity)
        });
    }

    /// Queues [`World::remove`](crate::World::remove).
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity)
    where
        W: Has<T>,
    {
        self.push::<{ CommandName::Remove as usize }>(move |store: &mut Store<W>| store.remove::<T>(entity));
    }

    /// Queues [`World::disable`](crate::World::disable).
    #[inline]
    pub fn disable(&mut self, entity: Entity) {
        self.push::<{ CommandName::Disable as usize }>(move |store: &mut Store<W>| {
            store.state_mut().set_disabled(entity, true)
        });
    }

    /// Queues [`World::enable`](crate::World::enable).
    #[inline]
    pub fn enable(&mut self, entity: Entity) {
        self.push::<{ CommandName::Enable as usize }>(move |store: &mut Store<W>| {
            store.state_mut().set_disabled(entity, false)
        });
    }

    /// Queues [`World::relate`](crate::World::relate).
    #[inline]
    pub fn relate<R: Relation>(&mut self, source: Entity, target: Entity, payload: R)
    where
        W: HasRelation<R>,
    {
        self.push::<{ CommandName::Relate as usize }>(move |store: &mut Store<W>| {
            store.state_mut().relate(<W as HasRelation<R>>::ID, source, target, payload)
        });
    }

    /// Queues [`World::unrelate`](crate::World::unrelate).
    #[inline]
    pub fn unrelate<R: Relation>(&mut self, source: Entity, target: Entity)
    where
        W: HasRelation<R>,
    {
        self.push::<{ CommandName::Unrelate as usize }>(move |store: &mut Store<W>| {
            store.state_mut().unrelate::<R>(<W as HasRelation<R>>::ID, source, target)
        });
    }

    /// Queues [`World::send`](crate::World::send). Unlike an `EventWriter`, this conflicts with no reader.
    #[inline]
    pub fn send<E: Send + 'static>(&mut self, event: E)
    where
        W: HasEvent<E>,
    {
        self.push::<{ CommandName::Send as usize }>(|store: &mut Store<W>| {
            store.split().0.events::<E>().push(event);
            Ok(())
        });
    }

    /// Queues [`World::trigger`](crate::World::trigger).
    #[inline]
    pub fn trigger<E: Send + 'static>(&mut self, event: E) {
        self.push::<{ CommandName::Trigger as usize }>(|store: &mut Store<W>| store.trigger(None, event));
    }

    /// Queues [`World::trigger_on`](crate::World::trigger_on).
    #[inline]
    pub fn trigger_on<E: Send + 'static>(&mut self, entity: Entity, event: E) {
        self.push::<{ CommandName::Trigger as usize }>(move |store: &mut Store<W>| store.trigger(Some(entity), event));
    }
}

impl<W: Declared> Param for Commands<'_, W> {
    type Item<'a> = Commands<'a, W>;
    /// With the bits of a [`DespawnMask`].
    type Held<'w> = (&'w mut CommandBuffer, u64);
    type Needs = ();
    type Part = CommandBuffer;
    const GATHERS: bool = true;
    const SHAREABLE: bool = true;

    #[inline(always)]
    fn item<'a>((buffer, _): &'a mut Self::Held<'_>) -> Commands<'a, W> {
        Commands::new(buffer)
    }

    #[inline(always)]
    fn item_for<'a>(
        (buffer, mask): &'a mut Self::Held<'_>,
        span: &'a SpanEntities<'a>,
        current: (Entity, usize),
    ) -> Commands<'a, W> {
        Commands { despawns: Some(DespawnMask { mask, span }), current: Some(current), ..Commands::new(buffer) }
    }

    #[inline(always)]
    fn end_span((buffer, mask): &mut Self::Held<'_>, span: &SpanEntities<'_>) {
        DespawnMask { mask, span }.flush::<W>(buffer);
    }

    #[inline(always)]
    fn swap_part((buffer, _): &mut Self::Held<'_>, part: &mut CommandBuffer) {
        core::mem::swap(*buffer, part);
    }

    #[inline(always)]
    fn fork<'a>(_: &'a Self::Held<'_>, part: &'a mut CommandBuffer) -> Self::Held<'a> {
        (part, 0)
    }

    fn append(total: &mut CommandBuffer, mut part: CommandBuffer) {
        total.append(&mut part);
    }
}

impl<W> Repeatable for Commands<'_, W> {}
impl<W> Shareable for Commands<'_, W> {}

/// A system parameter that spawns entities and gives their ids at once. It has all other calls of [`Commands`] too.
///
/// An entity becomes alive when the stage ends, before the same system's [`Commands`] are applied.
/// Systems with a `Spawner` take turns in plan order, so ids never depend on timing.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system]
/// fn recruit(mut spawner: Spawner<Game>, mut squad: ResMut<Vec<Entity>>) { squad.push(spawner.spawn(Health(10))); }
/// # schedule! { Tick { stage update { recruit } } }
/// # world! { struct Game { components: [Health], resources: [Vec<Entity>], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.run::<Tick>();
/// assert!(game.has::<Health>(game.resource::<Vec<Entity>>()[0]));
/// ```
pub struct Spawner<'a, W> {
    commands: Commands<'a, W>,
    ids: IdSource<'a>,
}

impl<W: Declared> Spawner<'_, W> {
    /// Queues a new entity, and returns the id that it will have.
    #[inline]
    pub fn spawn<B: Bundle<W>>(&mut self, bundle: B) -> Entity {
        self.promise::<{ CommandName::Promised as usize }>(BundleInfo::of::<W, B>(), |store, entity| {
            store.spawn_at(entity.slot() / 64, OneBit::of(entity.slot()), bundle);
            Ok(())
        })
    }

    /// [`spawn`](Self::spawn) for each bundle.
    pub fn spawn_batch(&mut self, bundles: impl IntoIterator<Item = impl Bundle<W>>) -> Vec<Entity> {
        bundles.into_iter().map(|bundle| self.spawn(bundle)).collect()
    }

    /// Takes an id for a bundle, and queues the command that brings it to life or frees it.
    #[inline(always)]
    pub(crate) fn promise<const NAME: usize>(
        &mut self,
        bundle: &BundleInfo,
        keep: impl FnOnce(&mut Store<W>, Entity) -> Result<(), Error> + Send + 'static,
    ) -> Entity {
        let entity = self.ids.allocate(bundle);
        self.commands.push::<NAME>(move |store: &mut Store<W>| {
            if const { Store::<W>::IS_OBSERVED } && store.state().reactions.is_discarding {
                store.state_mut().forgo(entity);
                return Ok(());
            }
            keep(store, entity)
        });
        entity
    }
}

impl<'a, W> Deref for Spawner<'a, W> {
    type Target = Commands<'a, W>;

    #[inline(always)]
    fn deref(&self) -> &Commands<'a, W> {
        &self.commands
    }
}

impl<W> DerefMut for Spawner<'_, W> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.commands
    }
}

impl<W: Declared> Param for Spawner<'_, W> {
    type Item<'a> = Spawner<'a, W>;
    type Held<'w> = (&'w mut CommandBuffer, IdSource<'w>);
    type Needs = ();
    type Part = ();

    #[inline(always)]
    fn item<'a>((buffer, ids): &'a mut Self::Held<'_>) -> Spawner<'a, W> {
        Spawner { commands: Commands::new(buffer), ids: *ids }
    }
}

impl<W> Repeatable for Spawner<'_, W> {}
