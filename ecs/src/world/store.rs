//! All the state of a world. Its code is the same for every world type; ids come from the caller.

use super::{Catalog, Declared, Has, LocalSlot};
use crate::cell::{Erased, Guarded};
use crate::change::Role;
use crate::entity::Entities;
use crate::schedule::Plan;
use crate::storage::{Column, ColumnView, GroupTable, SectorTable, Storage};
use crate::stream::AnyStream;
use crate::system::{Kind, ScheduleState, SkippedCommand};
use crate::{Entity, Error};
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;

/// A resource and the count of its changes.
pub struct ResourceCell {
    /// `None` only in a world that is about to be filled by a copy.
    pub(crate) value: Option<Erased>,
    pub(crate) booked: u64,
    /// Set by a `ResMut`, which so needs no destructor.
    pub(crate) written: bool,
}

impl ResourceCell {
    #[inline(always)]
    pub(crate) fn version(&self) -> u64 {
        self.booked + u64::from(self.written)
    }

    /// Counts the last write, so that the next one gives a new version.
    #[inline(always)]
    pub(crate) fn book(&mut self) {
        (self.booked, self.written) = (self.version(), false);
    }

    /// # Safety
    /// The cell is filled, with an `R`.
    #[inline(always)]
    pub(crate) unsafe fn value<R>(&self) -> *mut R {
        // SAFETY: same contract.
        unsafe { self.value.as_ref().unwrap_unchecked().cell::<R>().as_ptr() }
    }
}

/// Names a stream of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StreamId {
    Event(usize),
    /// The log of a column: removals, added edges for `Outgoing`, or removed edges for `Incoming`.
    Log(usize),
}

/// The state of a world.
pub struct Core {
    pub(crate) storage: Storage,
    pub(crate) entities: Entities,
    pub(crate) resources: Box<[Guarded<ResourceCell>]>,
    pub(crate) events: Box<[Box<dyn AnyStream>]>,
    /// The `Edges` of each relation.
    pub(crate) relations: Box<[Erased]>,
    pub(crate) schedules: Box<[ScheduleState]>,
    pub(crate) tick: u64,
    pub(crate) skipped: Vec<SkippedCommand>,
    /// The entities that a despawn under way has yet to take with it.
    pub(crate) doomed: VecDeque<Entity>,
    /// Its own address while an exclusive system has it, which a world that is moved away loses.
    pub(crate) running_at: usize,
    pub(crate) wide: bool,
    pub(crate) threads: bool,
    #[cfg(feature = "parallel")]
    pub(crate) verdicts: crate::query::threads::Verdicts,
    /// Whether there is anything to do between stages or ticks.
    pub(crate) has_chores: bool,
    pub(crate) has_remove_hooks: bool,
    /// Whether a despawn may run hooks or cut edges.
    pub(crate) despawns_reach_further: bool,
    /// The columns that keep stamps.
    pub(crate) stamped: Box<[usize]>,
    /// The columns that keep versions or stamps.
    pub(crate) with_ledger: Box<[usize]>,
    /// The highest version that was dropped with its block.
    pub(crate) version_floor: u64,
    /// The slot of each `Local` in the order of a `Visit`; `None` for a system's further mentions.
    pub(crate) locals: Arc<[Option<LocalSlot>]>,
    #[cfg(feature = "std")]
    pub(crate) inbox: Option<Arc<super::sender::Inbox>>,
    #[cfg(feature = "serde")]
    pub(crate) name_cache: crate::lockstep::NameCache,
    #[cfg(feature = "serde")]
    pub(crate) replication: crate::lockstep::Replication,
    pub(crate) catalog: &'static Catalog,
    #[cfg(feature = "serde")]
    pub(crate) plans: &'static [&'static Plan],
}

impl Core {
    /// An empty world. Without `initialize`, resources and `Local`s are left for a copy to fill.
    pub(crate) fn new(catalog: &'static Catalog, plans: &'static [&'static Plan], initialize: bool) -> Self {
        let components = catalog.components;
        let stamped: Box<[usize]> = (0..components.len()).filter(|&id| components[id].tracking.stamped).collect();
        let has_remove_hooks = components.iter().any(|info| info.on_remove.is_some());
        let resource = |value| Guarded::new(ResourceCell { value, booked: 1, written: false });
        let mut core = Self {
            storage: Storage::new(
                components.iter().map(Column::new).collect(),
                catalog.groups.iter().map(|group| GroupTable::new(group.columns)).collect(),
                catalog
                    .sectors
                    .iter()
                    .map(|sector| SectorTable::new(sector.columns, sector.record(components)))
                    .collect(),
            ),
            entities: Entities::new(),
            resources: catalog.resources.iter().map(|info| resource(initialize.then(|| info.initial()))).collect(),
            events: catalog.events.iter().map(|info| (info.new)(info.limit)).collect(),
            relations: catalog.relations.iter().map(|info| (info.new)()).collect(),
            schedules: Box::default(),
            tick: 0,
            skipped: Vec::new(),
            doomed: VecDeque::new(),
            running_at: 0,
            wide: crate::query::width::is_default(),
            threads: true,
            #[cfg(feature = "parallel")]
            verdicts: Default::default(),
            has_chores: !catalog.sectors.is_empty() || !stamped.is_empty(),
            has_remove_hooks,
            despawns_reach_further: has_remove_hooks || !catalog.relations.is_empty(),
            stamped,
            with_ledger: (0..components.len()).filter(|&id| components[id].tracking.has_ledger()).collect(),
            version_floor: 0,
            locals: plans.iter().filter(|plan| !plan.is_view).flat_map(|plan| locals_of(plan)).collect(),
            #[cfg(feature = "std")]
            inbox: None,
            #[cfg(feature = "serde")]
            name_cache: crate::lockstep::NameCache::default(),
            #[cfg(feature = "serde")]
            replication: crate::lockstep::Replication::default(),
            catalog,
            #[cfg(feature = "serde")]
            plans,
        };
        for (stream, _) in core.events.iter_mut().zip(catalog.events).filter(|(_, info)| info.external) {
            stream.add_reader(Role::Simulation);
        }
        core.schedules = plans.iter().map(|plan| ScheduleState::new(&mut core, plan, initialize)).collect();
        core.storage.columns.iter_mut().for_each(Column::finish_setup);
        core
    }

    #[inline(always)]
    pub(crate) fn of<W: Declared>(world: &W) -> &Self {
        &W::__store(world).0
    }

    #[inline(always)]
    pub(crate) fn of_mut<W: Declared>(world: &mut W) -> &mut Self {
        &mut W::__store_mut(world).0
    }

    /// # Safety
    /// This is the core of a `W`.
    #[inline(always)]
    pub(crate) unsafe fn column<W: Has<T>, T>(&self) -> ColumnView<'_> {
        // SAFETY: the id and the place are from the catalog that built this core.
        unsafe { self.storage.view_at(W::ID, const { W::CATALOG.components[W::ID].place }) }
    }

    /// Whether the entity is alive and has a value in the column.
    #[inline(always)]
    pub(crate) fn holds(&self, column: ColumnView<'_>, entity: Entity) -> bool {
        column.column.present.has(entity.slot()) && self.entities.is_current(entity)
    }

    /// Why an entity has no value in a column.
    #[cold]
    pub(crate) fn absence(&self, entity: Entity, id: usize) -> Error {
        let missing = Error::Missing { entity, component: self.catalog.components[id].name };
        self.entities.check(entity).err().unwrap_or(missing)
    }

    #[inline]
    pub(crate) fn stream(&self, id: StreamId) -> &(dyn AnyStream + 'static) {
        match id {
            StreamId::Event(id) => &*self.events[id],
            StreamId::Log(id) => self.storage.columns[id].log.as_deref().expect("its reader made the log"),
        }
    }

    #[inline]
    pub(crate) fn stream_mut(&mut self, id: StreamId) -> &mut (dyn AnyStream + 'static) {
        match id {
            StreamId::Event(id) => &mut *self.events[id],
            StreamId::Log(id) => self.storage.columns[id].log.as_deref_mut().expect("its reader made the log"),
        }
    }
}

fn locals_of(plan: &Plan) -> Vec<Option<LocalSlot>> {
    let (mut locals, mut mention) = (Vec::new(), 0);
    for stage in plan.stages {
        stage.shape.for_each_system(&mut |system| {
            let with_slots = system.access.uses().into_iter().filter(|it| it.kind.has_slot());
            for (offset, _) in with_slots.enumerate().filter(|(_, it)| matches!(it.kind, Kind::Local(_))) {
                let step = plan.steps.iter().find(|step| step.mention == mention);
                locals.push(step.map(|step| LocalSlot { schedule: plan.id, slot: step.first_slot + offset }));
            }
            mention += 1;
        });
    }
    locals
}

/// The only field of a world `W`.
#[repr(transparent)]
pub struct Store<W>(pub(crate) Core, pub(crate) PhantomData<fn(W) -> W>);

impl<W: Declared> Default for Store<W> {
    fn default() -> Self {
        Self(Core::new(W::CATALOG, W::PLANS, true), PhantomData)
    }
}

/// A panic leaves a world that is safe to use.
impl<W> core::panic::UnwindSafe for Store<W> {}
impl<W> core::panic::RefUnwindSafe for Store<W> {}
