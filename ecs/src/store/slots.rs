//! What systems remember between runs. It lives in the world, so a copy of the world has it too.

#![forbid(unsafe_code)]

use super::{Access, CommandBuffer, Kind, StreamId, Use, WorldState};
use crate::base::cell::{Erased, SystemCell, Unshared};
use crate::base::tuner::Tuner;
use crate::change::Role;
use alloc::boxed::Box;
use alloc::vec::Vec;

/// The state behind one access of one system. Slots are in plan order, then in access order.
pub(crate) enum Slot {
    Subscriber {
        column: usize,
        position: usize,
    },
    /// The version of a resource when the system last ran.
    Seen {
        #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves and checksums name slots"))]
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
    /// An [`Unshared`] value. `None` only in a world that is about to be filled by a copy.
    Local(Option<Erased>),
    Commands(CommandBuffer),
    Spawner(CommandBuffer),
}

/// Where a `Local` is kept.
#[derive(Clone, Copy)]
pub struct LocalSlot {
    pub(crate) schedule: usize,
    pub(crate) slot: usize,
}

/// The state of all systems of one schedule.
pub(crate) struct ScheduleState {
    pub(crate) slots: Box<[SystemCell<Slot>]>,
    pub(crate) role: Role,
    /// By step. It affects which instructions run, and no result.
    pub(crate) tuners: Box<[Tuner]>,
    /// By step. It affects which threads run, and no result.
    #[cfg(feature = "parallel")]
    pub(crate) pace: Box<[crate::base::threads::Pace]>,
}

impl WorldState {
    /// Makes the slots of schedule `id`, whose systems have these accesses, and registers its subscribers, readers
    /// and writers. Without `initialize`, the `Local`s of the simulation are left for a copy to fill.
    pub(crate) fn open_slots(
        &mut self,
        id: usize,
        systems: impl ExactSizeIterator<Item = Access>,
        role: Role,
        initialize: bool,
    ) -> ScheduleState {
        #[cfg(feature = "parallel")]
        let pace = alloc::vec![Default::default(); systems.len()].into();
        let (mut slots, tuners) = (Vec::new(), (0..systems.len()).map(|_| Tuner::default()).collect());
        for access in systems {
            let (uses, system) = (access.uses(), (id, slots.len()));
            let writes = |id| uses.iter().any(|other| matches!(other.kind, Kind::Write) && other.id == id);
            for it @ &Use { kind, id, .. } in uses.iter().filter(|it| it.kind.has_slot()) {
                slots.push(SystemCell::new(match kind {
                    Kind::Subscribe(watch) => {
                        let position = self.storage.subscribe(id, watch, role, writes(id).then_some(system));
                        self.storage.tracker_mut(id).0.subscribers[position].passes_by_disabled =
                            it.passes_by_disabled(self.catalog, &uses);
                        Slot::Subscriber { column: id, position }
                    }
                    Kind::ReadResource | Kind::WriteResource => Slot::Seen { resource: id, version: 0 },
                    Kind::ReadEvents => {
                        Slot::Reader { stream: StreamId::Event(id), position: self.events[id].add_reader(role) }
                    }
                    Kind::SendEvents => Slot::Writer { event: id, position: self.events[id].add_writer() },
                    Kind::ReadLog(new) => Slot::Reader {
                        stream: StreamId::Log(id),
                        position: self.storage.open_log(id, new).add_reader(role),
                    },
                    Kind::Local(new) => Slot::Local((initialize || role != Role::Simulation).then(new)),
                    Kind::Commands | Kind::Errors => Slot::Commands(CommandBuffer::default()),
                    Kind::Spawner => Slot::Spawner(CommandBuffer::default()),
                    _ => unreachable!("the other kinds have no slot"),
                }));
            }
        }
        ScheduleState {
            slots: slots.into(),
            role,
            tuners,
            #[cfg(feature = "parallel")]
            pace,
        }
    }

    pub(crate) fn local<T: Sync + 'static>(&self, at: LocalSlot) -> &T {
        let Slot::Local(Some(value)) = &*self.schedules[at.schedule].slots[at.slot] else {
            unreachable!("a finished world has all its values")
        };
        value.get::<Unshared<T>>().get()
    }

    /// The place of a `Local`, which holds an [`Unshared`] value.
    pub(crate) fn local_mut(&mut self, at: LocalSlot) -> &mut Option<Erased> {
        let Slot::Local(value) = &mut *self.schedules[at.schedule].slots[at.slot] else {
            unreachable!("the slot of a `Local`")
        };
        value
    }

    /// Makes every value pending for a subscriber, as for the first run of a view.
    pub(crate) fn start_over(&mut self, column: usize, position: usize) {
        let (tracker, values) = self.storage.tracker_mut(column);
        tracker.subscribers[position].start_over(values);
    }
}
