//! What systems remember between runs. It lives in the world, so a copy of the world has it too.

use super::{CommandBuffer, Kind};
use crate::cell::{Erased, Guarded};
use crate::change::Role;
use crate::schedule::Plan;
use crate::storage::{Column, ColumnView};
use crate::world::{Core, Has, StreamId};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// The state behind one access of one system. Slots are in plan order, then in access order.
pub(crate) enum Slot {
    Observer {
        column: usize,
        position: usize,
    },
    /// The version of a resource when the system last ran.
    Seen {
        resource: usize,
        version: u64,
    },
    Reader {
        stream: StreamId,
        position: usize,
    },
    Writer {
        event: usize,
        position: usize,
    },
    /// `None` only in a world that is about to be filled by a copy.
    Local(Option<Erased>),
    Commands(CommandBuffer),
    Spawner(CommandBuffer),
}

/// The state of all systems of one schedule.
pub(crate) struct ScheduleState {
    pub(crate) slots: Box<[Guarded<Slot>]>,
    pub(crate) role: Role,
    /// By step. It affects which threads run, and no result.
    #[cfg(feature = "parallel")]
    pub(crate) pace: Box<[crate::schedule::Pace]>,
}

impl ScheduleState {
    /// Registers the schedule's observers, readers and writers with `core`.
    /// Without `initialize`, the `Local`s of the simulation are left for a copy to fill.
    pub(crate) fn new(core: &mut Core, plan: &Plan, initialize: bool) -> Self {
        let role = if plan.is_view { Role::Asleep } else { Role::Simulation };
        let mut slots = Vec::new();
        for step in plan.steps {
            let uses = step.system.access.uses();
            let writes = |id| uses.iter().any(|other| matches!(other.kind, Kind::Write) && other.id == id);
            for (kind, id) in uses.iter().map(|it| (it.kind, it.id)).filter(|(kind, _)| kind.has_slot()) {
                slots.push(Guarded::new(match kind {
                    Kind::Observe(watch) => {
                        let column = &mut core.storage.columns[id];
                        let writer = writes(id).then_some((plan.id, step.first_slot));
                        Slot::Observer {
                            column: id,
                            position: column.tracker.observe(column.info, watch, role, writer),
                        }
                    }
                    Kind::ReadResource | Kind::WriteResource => Slot::Seen { resource: id, version: 0 },
                    Kind::ReadEvents => {
                        Slot::Reader { stream: StreamId::Event(id), position: core.events[id].add_reader(role) }
                    }
                    Kind::SendEvents => Slot::Writer { event: id, position: core.events[id].add_writer() },
                    Kind::ReadLog(new) => {
                        let column = &mut core.storage.columns[id];
                        let log = column.log.get_or_insert_with(|| new(column.info.removal_limit));
                        Slot::Reader { stream: StreamId::Log(id), position: log.add_reader(role) }
                    }
                    Kind::Local(new) => Slot::Local((initialize || plan.is_view).then(new)),
                    Kind::Commands => Slot::Commands(CommandBuffer::default()),
                    Kind::Spawner => Slot::Spawner(CommandBuffer::default()),
                    _ => unreachable!("the other kinds have no slot"),
                }));
            }
        }
        Self {
            slots: slots.into(),
            role,
            #[cfg(feature = "parallel")]
            pace: plan.steps.iter().map(|_| crate::schedule::Pace::default()).collect(),
        }
    }
}

/// What the executor hands to a system.
#[derive(Clone, Copy)]
pub struct Frame {
    pub(crate) core: *mut Core,
    pub(crate) columns: *const Column,
    /// The slots of the running schedule.
    pub(crate) slots: *const Guarded<Slot>,
    pub(crate) context: *mut (),
    /// Whether other systems may be running.
    pub(crate) shared: bool,
    pub(crate) wide: bool,
}

/// Where parameters take their parts of the world from. The lifetimes are those of the run.
pub struct Fetch {
    pub(crate) core: &'static Core,
    columns: *const Column,
    next_slot: *const Guarded<Slot>,
    pub(crate) context: *mut (),
    pub(crate) shared: bool,
}

impl Fetch {
    /// # Safety
    /// The system whose slots start at `first_slot` is starting, nothing fetched outlives its run, and
    /// `columns` is that of the frame.
    #[inline(always)]
    pub(crate) unsafe fn for_system(frame: &Frame, first_slot: usize, columns: *const Column) -> Self {
        // SAFETY: same contract.
        let (core, next_slot) = unsafe { (&*frame.core, frame.slots.add(first_slot)) };
        Self { core, columns, next_slot, context: frame.context, shared: frame.shared }
    }

    /// # Safety
    /// Nothing fetched outlives the borrow of `core` or takes a slot.
    #[inline(always)]
    pub(crate) unsafe fn for_world(core: &Core) -> Self {
        // SAFETY: same contract.
        let core = unsafe { &*core::ptr::from_ref(core) };
        Self {
            core,
            columns: core.storage.columns.as_ptr(),
            next_slot: core::ptr::null(),
            context: core::ptr::null_mut(),
            shared: false,
        }
    }

    /// # Safety
    /// The system has another slot.
    #[inline(always)]
    pub(crate) unsafe fn slot(&mut self) -> &'static mut Slot {
        // SAFETY: a system alone uses its slots, and takes each once per run.
        unsafe {
            let slot = (*self.next_slot).write();
            self.next_slot = self.next_slot.add(1);
            slot
        }
    }

    /// # Safety
    /// The world is a `W`.
    #[inline(always)]
    pub(crate) unsafe fn column<W: Has<T>, T>(&self) -> ColumnView<'static> {
        // SAFETY: same contract.
        unsafe { ColumnView { column: &*self.columns.add(W::ID), ..self.core.column::<W, T>() } }
    }
}
