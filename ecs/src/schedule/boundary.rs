//! What happens to a world before, between and after the stages of a run.

#![forbid(unsafe_code)]

use super::Plan;
use crate::change::Role;
use crate::store::{CommandBuffer, Slot, WorldState};
use core::ops::Range;

impl WorldState {
    #[inline(always)]
    pub(super) fn begin_tick(&mut self) {
        // A schedule that an exclusive system runs adds to the list of the outer run.
        if !self.skipped.is_empty() && self.running_at != core::ptr::from_mut(self).addr() {
            self.skipped.clear();
        }
        self.tick += 1;
        if self.has_chores {
            self.advance_stamps();
            self.between_stages();
        }
    }

    pub(super) fn between_stages(&mut self) {
        #[cfg(feature = "std")]
        if let Some(inbox) = &self.inbox {
            let mut commands = core::mem::take(&mut *inbox.lock().unwrap_or_else(std::sync::PoisonError::into_inner));
            commands.apply(self, "CommandSender");
        }
        (0..self.storage.sectors().len()).for_each(|id| self.storage.sector_mut(id).compact_past_threshold());
    }

    fn slot(&mut self, schedule: usize, slot: usize) -> &mut Slot {
        &mut self.schedules[schedule].slots[slot]
    }

    /// Delivers the events that the writers in some slots have sent.
    pub(crate) fn deliver(&mut self, schedule: usize, slots: Range<usize>) {
        for slot in slots {
            if let Slot::Writer { event, .. } = *self.slot(schedule, slot) {
                self.events[event].settle();
            }
        }
    }

    /// Applies the commands of some steps, and frees what their readers have read.
    pub(super) fn settle(&mut self, plan: &Plan, steps: Range<usize>) {
        for step in &plan.steps[steps] {
            for spawners in [true, false] {
                for slot in step.first_slot..step.end_slot {
                    match (self.slot(plan.id, slot), spawners) {
                        (Slot::Spawner(buffer), true) | (Slot::Commands(buffer), false) if !buffer.is_empty() => {
                            let mut taken = core::mem::take(buffer);
                            taken.apply(self, step.name);
                            if let Slot::Spawner(buffer) | Slot::Commands(buffer) = self.slot(plan.id, slot) {
                                *buffer = taken;
                            }
                        }
                        (&mut Slot::Reader { stream, .. }, false) => {
                            self.stream_mut(stream).into_iter().for_each(|it| it.settle())
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// Lets some slots take all events, removals and changes so far as seen.
    pub(super) fn discard_unseen(&mut self, schedule: usize, slots: Range<usize>) {
        for slot in slots {
            match *self.slot(schedule, slot) {
                Slot::Subscriber { column, position } => {
                    self.storage.hand_out(column);
                    let (tracker, values) = self.storage.tracker_mut(column);
                    tracker.subscribers[position].end(values);
                }
                Slot::Reader { stream, position } => {
                    self.stream_mut(stream).into_iter().for_each(|it| it.skip(position))
                }
                Slot::Seen { resource, .. } => {
                    *self.slot(schedule, slot) = Slot::Seen { resource, version: self.resources[resource].version() };
                }
                _ => {}
            }
        }
    }

    /// After a panic: drops the commands that were not applied, and delivers the events that were sent.
    #[cold]
    pub(super) fn abandon(&mut self, schedule: usize) {
        self.entities.free_unborn();
        self.drop_commands(schedule);
        self.deliver(schedule, 0..self.schedules[schedule].slots.len());
    }

    /// Drops the commands of a schedule that were not applied, and frees their room.
    pub(crate) fn drop_commands(&mut self, schedule: usize) {
        for slot in &mut self.schedules[schedule].slots {
            if let Slot::Spawner(buffer) | Slot::Commands(buffer) = &mut **slot {
                *buffer = CommandBuffer::default();
            }
        }
    }

    /// Prepares the first run of a view, in which everything counts as added.
    #[cold]
    pub(super) fn wake(&mut self, schedule: usize) {
        self.schedules[schedule].role = Role::View;
        for slot in 0..self.schedules[schedule].slots.len() {
            match *self.slot(schedule, slot) {
                Slot::Subscriber { column, position } => self.start_over(column, position),
                Slot::Reader { stream, position } => {
                    self.stream_mut(stream).into_iter().for_each(|it| it.wake(position))
                }
                _ => {}
            }
        }
    }
}
