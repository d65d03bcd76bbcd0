//! What happens to a world before, between and after the stages of a run.

use super::Plan;
use crate::change::Role;
use crate::storage::SectorTable;
use crate::system::{CommandBuffer, Slot};
use crate::world::Core;
use core::ops::Range;

impl Core {
    #[inline(always)]
    pub(super) fn begin_tick(&mut self) {
        // A schedule that an exclusive system runs adds to the list of the outer run.
        if !self.skipped.is_empty() && self.running_at != core::ptr::from_mut(self).addr() {
            self.skipped.clear();
        }
        self.tick += 1;
        if self.has_chores {
            self.advance_ledgers();
            self.between_stages();
        }
    }

    /// Books the marks of the tick that has ended.
    fn advance_ledgers(&mut self) {
        for &id in &self.stamped {
            // SAFETY: no system is running.
            unsafe { self.storage.view(id).hand_out(false) };
            if let Some(ledger) = &mut self.storage.columns[id].tracker.ledger {
                ledger.get_mut().tick = self.tick;
            }
        }
    }

    pub(super) fn between_stages(&mut self) {
        #[cfg(feature = "std")]
        self.apply_inbox();
        self.storage.sectors.iter_mut().for_each(SectorTable::compact_past_threshold);
    }

    fn slot(&mut self, schedule: usize, slot: usize) -> &mut Slot {
        self.schedules[schedule].slots[slot].get_mut()
    }

    /// Applies the commands of some steps, and frees what their readers have read.
    pub(super) fn settle(&mut self, plan: &Plan, steps: Range<usize>) {
        for step in &plan.steps[steps] {
            for spawners in [true, false] {
                for slot in step.first_slot..step.end_slot {
                    match (self.slot(plan.id, slot), spawners) {
                        (Slot::Spawner(buffer), true) | (Slot::Commands(buffer), false) if !buffer.is_empty() => {
                            let mut taken = core::mem::take(buffer);
                            // SAFETY: a system of this world queued the commands.
                            unsafe { taken.apply(self, step.name) };
                            if let Slot::Spawner(buffer) | Slot::Commands(buffer) = self.slot(plan.id, slot) {
                                *buffer = taken;
                            }
                        }
                        (&mut Slot::Reader { stream, .. }, false) => self.stream_mut(stream).settle(),
                        _ => {}
                    }
                }
            }
        }
    }

    /// After a panic: drops the commands that were not applied, and delivers the events that were sent.
    #[cold]
    pub(super) fn abandon(&mut self, schedule: usize) {
        self.entities.free_unborn();
        for slot in 0..self.schedules[schedule].slots.len() {
            match self.slot(schedule, slot) {
                Slot::Spawner(buffer) | Slot::Commands(buffer) => *buffer = CommandBuffer::default(),
                &mut Slot::Writer { event, .. } => self.events[event].settle(),
                _ => {}
            }
        }
    }

    /// Prepares the first run of a view, in which everything counts as added.
    #[cold]
    pub(super) fn wake(&mut self, schedule: usize) {
        self.schedules[schedule].role = Role::View;
        for slot in 0..self.schedules[schedule].slots.len() {
            match *self.slot(schedule, slot) {
                Slot::Observer { column, position } => {
                    let column = &mut self.storage.columns[column];
                    column.tracker.show_all(position, &column.present);
                }
                Slot::Reader { stream, position } => self.stream_mut(stream).wake(position),
                _ => {}
            }
        }
    }
}
