//! Structural changes that wait for the end of the stage.

use super::buffer::Command;
use super::leavers::Leavers;
use super::{Access, CommandBuffer, Fetch, HasParam, Kind, Param, Repeatable, Shareable, Slot};
use crate::bits::{bit, lowest};
use crate::entity::Entities;
use crate::query::Span;
use crate::world::{Bundle, BundleInfo, Core, Declared, Has, HasRelation};
use crate::{Component, Entity, Error, Relation};
use core::marker::PhantomData;

/// A command of world `W` that a closure carries out. `N` picks its name.
struct Deferred<F, const N: usize>(F);

const NAMES: [&str; 6] = ["spawn", "despawn", "insert", "remove", "relate", "unrelate"];
const SPAWN: usize = 0;
const DESPAWN: usize = 1;
const INSERT: usize = 2;
const REMOVE: usize = 3;
const RELATE: usize = 4;
const UNRELATE: usize = 5;

impl<F: FnOnce(&mut Core) -> Result<(), Error> + Send + 'static, const N: usize> Command for Deferred<F, N> {
    const NAME: &'static str = NAMES[N];

    #[inline(always)]
    unsafe fn apply(self, core: &mut Core) -> Result<(), Error> {
        self.0(core)
    }
}

impl CommandBuffer {
    #[inline]
    fn defer<const N: usize>(&mut self, action: impl FnOnce(&mut Core) -> Result<(), Error> + Send + 'static) {
        self.push(Deferred::<_, N>(action));
    }

    #[inline]
    fn defer_despawn<W: Declared>(&mut self, entity: Entity) {
        self.defer::<DESPAWN>(move |core| core.despawn(entity, const { W::CATALOG.stride() }));
    }

    /// Queues the despawns of the leavers, and forgets those.
    #[inline(always)]
    fn admit<W: Declared>(&mut self, leavers: &mut Leavers) {
        if !leavers.is_empty() {
            self.defer_despawns::<W>(leavers.take());
        }
    }

    #[inline]
    fn defer_despawns<W: Declared>(&mut self, leavers: Leavers) {
        leavers.entities().for_each(|entity| self.defer_despawn::<W>(entity));
    }
}

/// A system parameter that queues changes to which entities, components and edges exist.
///
/// They are applied when the stage ends, in plan order and then in the order of the calls. One
/// that cannot be applied is skipped, and [`World::skipped_commands`](crate::World::skipped_commands) lists it.
pub struct Commands<'a, W> {
    /// Only ever applied to a `W`, which is what makes the closures below sound.
    buffer: &'a mut CommandBuffer,
    /// Despawns that come after all in `buffer`.
    leavers: Option<&'a mut Leavers>,
    /// The entity that a per-entity system is called for, and its bit in the span, until it leaves.
    current: Option<(Entity, usize)>,
    world: PhantomData<fn(W) -> W>,
}

impl<'a, W: Declared> Commands<'a, W> {
    /// # Safety
    /// The buffer is only ever applied to a `W`.
    #[inline(always)]
    pub(crate) unsafe fn new(buffer: &'a mut CommandBuffer) -> Self {
        Self { buffer, leavers: None, current: None, world: PhantomData }
    }

    /// The buffer, with all that was queued so far.
    #[inline(always)]
    fn queue(&mut self) -> &mut CommandBuffer {
        if let Some(leavers) = &mut self.leavers {
            self.buffer.admit::<W>(leavers);
        }
        self.buffer
    }

    /// Queues a new entity, which gets its id when applied. A [`Spawner`] gives the id at once.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle<W>) {
        self.queue().defer::<SPAWN>(|core| {
            // SAFETY: the world is a `W`.
            unsafe { core.spawn::<W, _>(bundle) };
            Ok(())
        });
    }

    /// Queues [`World::despawn`](crate::World::despawn).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn despawn(&mut self, entity: Entity) {
        match (self.current.take_if(|&mut (current, _)| current == entity), &mut self.leavers) {
            // SAFETY: the bit is of the span under way, at whose end the leavers are taken.
            (Some((_, bit)), Some(leavers)) => unsafe { leavers.add(bit) },
            _ => self.queue().defer_despawn::<W>(entity),
        }
    }

    /// Queues [`World::insert`](crate::World::insert).
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle<W>) {
        // SAFETY: the world is a `W`.
        self.queue().defer::<INSERT>(move |core| unsafe { core.insert::<W, _>(entity, bundle) });
    }

    /// Queues [`World::remove`](crate::World::remove).
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity)
    where
        W: Has<T>,
    {
        // SAFETY: the world is a `W`.
        self.queue().defer::<REMOVE>(move |core| unsafe { core.remove::<W, T>(entity) });
    }

    /// Queues [`World::relate`](crate::World::relate).
    #[inline]
    pub fn relate<R: Relation>(&mut self, source: Entity, target: Entity, payload: R)
    where
        W: HasRelation<R>,
    {
        // SAFETY: the world is a `W`.
        self.queue()
            .defer::<RELATE>(move |core| unsafe { core.relate(<W as HasRelation<R>>::ID, source, target, payload) });
    }

    /// Queues [`World::unrelate`](crate::World::unrelate).
    #[inline]
    pub fn unrelate<R: Relation>(&mut self, source: Entity, target: Entity)
    where
        W: HasRelation<R>,
    {
        // SAFETY: the world is a `W`.
        self.queue()
            .defer::<UNRELATE>(move |core| unsafe { core.unrelate::<R>(<W as HasRelation<R>>::ID, source, target) });
    }
}

// SAFETY: it yields the system's own buffer for the item's lifetime.
unsafe impl<W: Declared> Param for Commands<'_, W> {
    type Item<'a> = Commands<'a, W>;
    type Held = (*mut CommandBuffer, Leavers);
    type Needs = ();
    type Part = CommandBuffer;
    const GATHERS: bool = true;

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> Commands<'_, W> {
        // SAFETY: the buffer is this parameter's own, in a `W`.
        unsafe { Commands::new(&mut *held.0) }
    }

    #[inline(always)]
    unsafe fn begin_span(held: &mut Self::Held, span: Span) {
        held.1.begin(span);
    }

    #[inline(always)]
    unsafe fn item_for(held: &mut Self::Held, entity: Entity, bit: usize) -> Commands<'_, W> {
        // SAFETY: as in `item`.
        Commands { leavers: Some(&mut held.1), current: Some((entity, bit)), ..unsafe { Commands::new(&mut *held.0) } }
    }

    #[inline(always)]
    unsafe fn end_span(held: &mut Self::Held) {
        // SAFETY: as in `item`.
        unsafe { &mut *held.0 }.admit::<W>(&mut held.1);
    }

    #[inline(always)]
    unsafe fn fork(held: &Self::Held, part: Option<&mut CommandBuffer>) -> Self::Held {
        (part.map_or(held.0, core::ptr::from_mut), held.1)
    }

    unsafe fn merge(held: &Self::Held, mut part: CommandBuffer) {
        // SAFETY: no fork is alive.
        unsafe { (*held.0).append(&mut part) }
    }
}

impl<W> Repeatable for Commands<'_, W> {}

// SAFETY: each fork has its own buffer.
unsafe impl<W> Shareable for Commands<'_, W> {}

// SAFETY: it takes its one slot.
unsafe impl<W: Declared> HasParam<Commands<'_, W>> for W {
    const ACCESS: Access = Access::One(Kind::Commands, 0);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> (*mut CommandBuffer, Leavers) {
        // SAFETY: same contract.
        let Slot::Commands(buffer) = (unsafe { fetch.slot() }) else { unreachable!() };
        (buffer, Leavers::new(&fetch.core.entities))
    }
}

/// A system parameter that spawns entities and gives their ids at once.
///
/// An entity is alive when the stage ends, before the same system's [`Commands`] are applied.
/// Systems with a `Spawner` take turns in plan order, so ids never depend on timing.
pub struct Spawner<'a, W> {
    buffer: &'a mut CommandBuffer,
    entities: &'a Entities,
    /// Not `Send`, as two spawners of one system share the allocator.
    world: PhantomData<*mut W>,
}

impl<W: Declared> Spawner<'_, W> {
    /// Queues a new entity, and returns the id that it will have.
    #[inline]
    pub fn spawn<B: Bundle<W>>(&mut self, bundle: B) -> Entity {
        // SAFETY: the plan runs one system with a spawner at a time, and nothing else allocates meanwhile.
        let allocator = unsafe { self.entities.allocator.write() };
        let kind = BundleInfo::kind::<W, B>(allocator);
        let (block, mask) = allocator.allocate(kind);
        let entity = self.entities.unborn(block * 64 + lowest(mask));
        self.buffer.defer::<SPAWN>(move |core| {
            // SAFETY: the world is the `W` that allocated the index, as it cannot be replaced mid-stage
            // before its commands are applied.
            unsafe { core.spawn_at::<W, B>(entity.slot() / 64, bit(entity.slot()), bundle) };
            Ok(())
        });
        entity
    }
}

// SAFETY: it yields the system's own buffer for the item's lifetime.
unsafe impl<W: Declared> Param for Spawner<'_, W> {
    type Item<'a> = Spawner<'a, W>;
    type Held = (*mut CommandBuffer, &'static Entities);
    type Needs = ();
    type Part = ();

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> Spawner<'_, W> {
        // SAFETY: the buffer is this parameter's own.
        Spawner { buffer: unsafe { &mut *held.0 }, entities: held.1, world: PhantomData }
    }
}

impl<W> Repeatable for Spawner<'_, W> {}

// SAFETY: it takes its one slot.
unsafe impl<W: Declared> HasParam<Spawner<'_, W>> for W {
    const ACCESS: Access = Access::One(Kind::Spawner, 0);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> (*mut CommandBuffer, &'static Entities) {
        // SAFETY: same contract.
        let Slot::Spawner(buffer) = (unsafe { fetch.slot() }) else { unreachable!() };
        (buffer, &fetch.core.entities)
    }
}
