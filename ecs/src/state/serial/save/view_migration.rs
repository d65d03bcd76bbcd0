//! Puts a loaded world in the place of the running one, and tells its views as a restore would.

use crate::change::Role;
use crate::component::Component;
use crate::entity::Entity;
use crate::relation::{Edges, Side};
use crate::store::{Lends, Slot, Store, Visit, Visitor, WorldState, visit};
use crate::stream::{ErasedStream, Stream};
use alloc::vec::Vec;
use core::mem::{replace, swap};

/// Moves the views' places in each stream from the old world to the new.
pub struct ViewMigration<'a> {
    old: &'a mut WorldState,
    new: &'a mut WorldState,
}

pub(super) fn take_over<W: for<'a> Visit<W, ViewMigration<'a>>>(running: &mut Store<W>, loaded: Store<W>) {
    let mut old = replace(running, loaded);
    let mut migration = ViewMigration { old: old.state_mut(), new: running.state_mut() };
    migration.untyped();
    visit::<W, _>(&mut migration, &[]);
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
}

/// Returns the new stream if a view reads it.
fn inherit<'s, E: 'static>(
    new: Option<&'s mut ErasedStream>,
    old: Option<&mut ErasedStream>,
) -> Option<&'s mut Stream<E>> {
    let new = new?.get_mut::<Stream<E>>();
    new.inherit_views(old?.get_mut());
    new.is_viewed().then_some(new)
}

impl<T> Lends<T> for ViewMigration<'_> {}

impl<T: 'static> Visitor<T> for ViewMigration<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        if inherit::<(Entity, Option<T>)>(self.new.storage.log_mut(id), self.old.storage.log_mut(id)).is_some() {
            let vanished = self.old.vanishing(id, self.new);
            self.new.hold_vanished::<T>(id, vanished);
        }
    }

    fn event(&mut self, id: usize) {
        inherit::<T>(Some(&mut self.new.events[id]), Some(&mut self.old.events[id]));
    }

    fn relation(&mut self, id: usize) {
        let Self { old, new } = self;
        let [added, removed] = [Side::Source, Side::Target].map(|side| new.catalog.marker(id, side));
        let (ours, theirs) = (new.relations[id].get::<Edges<T>>(), old.relations[id].get_mut::<Edges<T>>());
        if let Some(log) = inherit(new.storage.log_mut(added), old.storage.log_mut(added)) {
            ours.lacking_in(theirs).for_each(|(_, source, target)| log.hold((source, target)));
        }
        if let Some(log) = inherit(new.storage.log_mut(removed), old.storage.log_mut(removed)) {
            let vanished: Vec<_> = theirs.lacking_in(ours).collect();
            vanished.into_iter().for_each(|(at, ..)| log.hold(theirs.unlink(at)));
        }
    }
}
