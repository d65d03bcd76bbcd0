//! The parts of a world's state.

#![forbid(unsafe_code)]

use super::{Catalog, Declared, LocalSlot, ResourceCell, ScheduleState, SkippedCommand, Store};
use crate::base::cell::{BacklogCell, Erased, SystemCell};
use crate::base::width::Width;
use crate::change::Role;
use crate::component::Storable;
use crate::entity::{Entities, Entity, Error};
use crate::relation::AnyEdges;
use crate::storage::{ColumnView, Storage};
use crate::stream::ErasedStream;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

/// Names a stream of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StreamId {
    Event(usize),
    /// The log of a column: removals, added edges for `Outgoing`, or removed edges for `Incoming`.
    Log(usize),
}

/// What a user sets for one world. It is no part of the simulation, and outlasts a restore or a load.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) width: Width,
    pub(crate) threads: bool,
    /// How much memory a save or a delta may ask for, if not the default.
    #[cfg(feature = "serde")]
    pub(crate) load_allowance: Option<u64>,
}

/// The state of a world of any type. Neither it nor a part of it may move to a world of another type: see [`Store`].
pub(crate) struct WorldState {
    pub(crate) storage: Storage,
    pub(crate) entities: Entities,
    pub(crate) resources: Box<[SystemCell<ResourceCell>]>,
    /// The backlog of a stream is what its writers have left in their outboxes.
    pub(crate) events: Box<[BacklogCell<ErasedStream>]>,
    pub(crate) relations: Box<[SystemCell<Erased<dyn AnyEdges>>]>,
    pub(crate) schedules: Box<[ScheduleState]>,
    pub(crate) tick: u64,
    pub(crate) skipped: Vec<SkippedCommand>,
    pub(crate) errors: Vec<super::SystemError>,
    /// The entities that a despawn under way has yet to take with it.
    pub(crate) doomed: VecDeque<Entity>,
    pub(crate) reactions: super::reaction::Reactions,
    /// Its own address while an exclusive system has it, which a world that is moved away loses.
    pub(crate) running_at: usize,
    pub(crate) settings: Settings,
    #[cfg(feature = "parallel")]
    pub(crate) loops: crate::base::threads::LoopHistory,
    /// Whether there is anything to do between stages or ticks.
    pub(crate) has_chores: bool,
    pub(super) has_remove_hooks: bool,
    /// Whether a despawn may run hooks or cut edges.
    pub(super) despawns_reach_further: bool,
    /// The columns that keep stamps.
    pub(super) stamped: Box<[usize]>,
    /// The columns that keep versions or stamps.
    pub(super) with_history: Box<[usize]>,
    /// The highest version that was dropped with its block.
    pub(crate) version_floor: u64,
    /// The slot of each `Local` in the order of a `Visit`; `None` for a system's further mentions.
    pub(crate) locals: Arc<[Option<LocalSlot>]>,
    /// The commands that other threads have queued.
    #[cfg(feature = "std")]
    pub(crate) inbox: Option<Arc<std::sync::Mutex<super::CommandBuffer>>>,
    /// What checksums and saves call the slots.
    #[cfg(feature = "serde")]
    pub(crate) names: crate::base::lock::Lazy<Erased>,
    /// What a source of deltas or a replica keeps, once it is either.
    #[cfg(feature = "serde")]
    pub(crate) replication: Option<Erased>,
    /// Where systems are logged while an inspector looks.
    #[cfg(feature = "inspect")]
    pub(crate) probe: Option<alloc::sync::Weak<crate::base::probe::Probe>>,
    pub(crate) catalog: &'static Catalog,
}

impl WorldState {
    pub(super) fn new(world: TypeId, catalog: &'static Catalog, initialize: bool) -> Self {
        let components = catalog.components;
        let stamped: Box<[usize]> = (0..components.len()).filter(|&id| components[id].tracking.stamped).collect();
        let has_remove_hooks = components.iter().any(|info| info.has_remove_hook);
        let resources = catalog.resources.iter().map(|info| ResourceCell::new(initialize.then(|| info.first.make())));
        let events = catalog.events.iter().map(|info| {
            let mut stream = (info.new)(info.limit);
            if info.external {
                stream.add_reader(Role::Simulation);
            }
            BacklogCell::new(stream)
        });
        Self {
            storage: Storage::new(world, catalog.layouts()),
            entities: Entities::new(),
            resources: resources.map(SystemCell::new).collect(),
            events: events.collect(),
            relations: catalog.relations.iter().map(|info| SystemCell::new((info.new)())).collect(),
            schedules: Box::default(),
            tick: 0,
            skipped: Vec::new(),
            errors: Vec::new(),
            doomed: VecDeque::new(),
            reactions: Default::default(),
            running_at: 0,
            settings: Settings {
                width: Width::initial(),
                threads: true,
                #[cfg(feature = "serde")]
                load_allowance: None,
            },
            #[cfg(feature = "parallel")]
            loops: Default::default(),
            has_chores: !catalog.sectors.is_empty() || !stamped.is_empty(),
            has_remove_hooks,
            despawns_reach_further: has_remove_hooks || !catalog.relations.is_empty(),
            stamped,
            with_history: (0..components.len()).filter(|&id| components[id].tracking.has_history()).collect(),
            version_floor: 0,
            locals: Arc::default(),
            #[cfg(feature = "std")]
            inbox: None,
            #[cfg(feature = "serde")]
            names: crate::base::lock::Lazy::new(),
            #[cfg(feature = "serde")]
            replication: None,
            #[cfg(feature = "inspect")]
            probe: None,
            catalog,
        }
    }

    #[inline(always)]
    pub(crate) fn of<W: Declared>(world: &W) -> &Self {
        Store::of(world).state()
    }

    #[inline(always)]
    pub(crate) fn of_mut<W: Declared>(world: &mut W) -> &mut Self {
        Store::of_mut(world).state_mut()
    }

    /// Whether the entity is alive and has a value in the column.
    #[inline(always)]
    pub(crate) fn holds(&self, column: ColumnView<'_>, entity: Entity) -> bool {
        column.present().has(entity.slot()) && self.entities.is_current(entity)
    }

    /// Why an entity has no value in a column.
    #[cold]
    pub(crate) fn absence(&self, entity: Entity, id: usize) -> Error {
        let missing = Error::Missing { entity, component: self.catalog.components[id].name };
        self.entities.check(entity).err().unwrap_or(missing)
    }

    /// A stream, unless it is a log that nothing reads.
    #[inline]
    pub(crate) fn stream(&self, id: StreamId) -> Option<&ErasedStream> {
        match id {
            StreamId::Event(id) => Some(&self.events[id]),
            StreamId::Log(id) => self.storage.columns()[id].log(),
        }
    }

    #[inline]
    pub(crate) fn stream_mut(&mut self, id: StreamId) -> Option<&mut ErasedStream> {
        match id {
            StreamId::Event(id) => Some(&mut self.events[id]),
            StreamId::Log(id) => self.storage.log_mut(id),
        }
    }

    pub(crate) fn copy_resource<R: Clone + Storable>(&mut self, other: &Self, id: usize) {
        assert!(self.storage.world() == other.storage.world(), "only a world of the same type can be copied");
        self.resources[id].copy_from::<R>(&other.resources[id]);
    }

    /// Drops all components and edges, and tells nobody.
    pub(crate) fn discard_contents(&mut self) {
        self.storage.clear();
        self.relations = self.catalog.relations.iter().map(|info| SystemCell::new((info.new)())).collect();
    }

    /// Books the marks of the tick that has ended, and stamps later ones with [`Self::tick`].
    pub(crate) fn advance_stamps(&mut self) {
        for &id in &self.stamped {
            self.storage.book_versions(id).tick = self.tick;
        }
    }

    /// Drops the versions and stamps of an empty block, so that they take no room after a shrink. Later versions
    /// start above all that were dropped, and so never repeat at an index.
    #[cold]
    pub(crate) fn forget_history(&mut self, block: usize) {
        let tables = self
            .with_history
            .iter()
            .filter_map(|&id| Some(self.storage.tracker_mut(id).0.versions.as_mut()?.forget(block)));
        let floor = tables.max().unwrap_or(0);
        self.raise_version_floor(floor);
    }

    pub(crate) fn raise_version_floor(&mut self, floor: u64) {
        if floor > self.version_floor {
            self.version_floor = floor;
            for &id in &self.with_history {
                self.storage.book_versions(id).floor = floor;
            }
        }
    }
}
