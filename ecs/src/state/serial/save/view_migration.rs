//! Puts a loaded world in the place of the running one, and tells its views as a restore would.

use super::types::{Kind, Types};
use crate::change::Role;
use crate::relation::Side;
use crate::store::{Slot, Store, StreamId, WorldState};
use core::mem::{replace, swap};

/// Moves the views' places in each stream from the old world to the new.
struct ViewMigration<'a> {
    old: &'a mut WorldState,
    new: &'a mut WorldState,
}

pub(super) fn take_over<W>(running: &mut Store<W>, loaded: Store<W>, types: &Types) {
    let mut old = replace(running, loaded);
    let mut migration = ViewMigration { old: old.state_mut(), new: running.state_mut() };
    migration.untyped();
    migration.streams(types);
}

impl ViewMigration<'_> {
    fn untyped(&mut self) {
        let Self { old, new } = self;
        (new.settings, new.running_at, new.has_chores) = (old.settings, old.running_at, old.has_chores);
        #[cfg(feature = "std")]
        swap(&mut new.inbox, &mut old.inbox);
        for (id, sector) in old.storage.sectors().iter().enumerate() {
            new.storage.sector_mut(id).threshold = sector.threshold;
        }
        for (id, view) in old.schedules.iter_mut().enumerate().filter(|(_, it)| it.role == Role::View) {
            swap(&mut new.schedules[id], view);
            for slot in 0..view.slots.len() {
                match &mut *new.schedules[id].slots[slot] {
                    Slot::Seen { version, .. } => *version = 0,
                    &mut Slot::Subscriber { column, position } => new.start_over(column, position),
                    _ => {}
                }
            }
        }
    }

    /// Returns whether a view reads the stream.
    fn inherit(&mut self, id: StreamId) -> bool {
        self.new
            .stream_mut(id)
            .zip(self.old.stream_mut(id))
            .is_some_and(|(new, old)| new.saved_mut().inherit_views(old))
    }

    fn streams(&mut self, types: &Types) {
        for &(kind, _) in &types.0 {
            match kind {
                Kind::Component(id, _) if self.inherit(StreamId::Log(id)) => {
                    let vanished = self.old.vanishing(id, self.new);
                    let log = self.new.storage.log_mut(id).expect("a view reads it");
                    vanished.into_iter().for_each(|entity| log.saved().removals().hold(log, entity));
                }
                Kind::Event(id, _) => _ = self.inherit(StreamId::Event(id)),
                Kind::Relation(id, of) => {
                    for side in [Side::Source, Side::Target] {
                        if self.inherit(StreamId::Log(self.new.catalog.marker(id, side))) {
                            of.hold_difference(self.old, self.new, id, side);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
