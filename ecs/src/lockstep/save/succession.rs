//! Puts a loaded world in the place of the running one, and tells its views as a restore would.

use crate::Entity;
use crate::cell::Erased;
use crate::change::Role;
use crate::relation::{Edges, Side};
use crate::stream::{AnyStream, Stream};
use crate::system::Slot;
use crate::world::{Core, Declared, Lends, Locals, Visit, Visitor};
use alloc::vec::Vec;
use core::mem::{replace, swap};

/// Moves the views' places in each stream from the old world to the new.
pub struct Succession<'a> {
    old: &'a mut Core,
    new: &'a mut Core,
}

/// # Safety
/// `loaded` is a core of a `W`.
pub(super) unsafe fn succeed<W: Declared + for<'a> Visit<W, Succession<'a>>>(world: &mut W, loaded: Core) {
    let new = Core::of_mut(world);
    let old = &mut replace(new, loaded);
    (new.wide, new.threads, new.running_at, new.has_chores) = (old.wide, old.threads, old.running_at, old.has_chores);
    new.replication.allowance = old.replication.allowance;
    #[cfg(feature = "std")]
    swap(&mut new.inbox, &mut old.inbox);
    for (ours, theirs) in new.storage.sectors.iter_mut().zip(&old.storage.sectors) {
        ours.threshold = theirs.threshold;
    }
    for (ours, theirs) in new.schedules.iter_mut().zip(&mut old.schedules).filter(|(_, it)| it.role == Role::View) {
        swap(ours, theirs);
        for slot in &mut ours.slots {
            match slot.get_mut() {
                Slot::Seen { version, .. } => *version = 0,
                &mut Slot::Observer { column, position } => {
                    let column = &mut new.storage.columns[column];
                    column.tracker.show_all(position, &column.present);
                }
                _ => {}
            }
        }
    }
    // SAFETY: both are cores of a `W`, and this visitor has nothing to do for `Local`s.
    unsafe { W::visit(&mut Succession { old, new }, &mut Locals([].iter())) };
}

/// Returns the new stream if a view reads it.
///
/// # Safety
/// Both are the same stream of `E`, or both are absent.
unsafe fn inherit<'s, E>(
    new: Option<&'s mut (dyn AnyStream + 'static)>,
    old: Option<&mut (dyn AnyStream + 'static)>,
) -> Option<&'s mut Stream<E>> {
    // SAFETY: same contract.
    let (new, old) = unsafe { (new?.typed_mut::<E>(), old?.typed_mut::<E>()) };
    new.inherit_views(old);
    new.is_viewed().then_some(new)
}

impl<T> Lends<T> for Succession<'_> {}

impl<T> Visitor<T> for Succession<'_> {
    unsafe fn component(&mut self, id: usize) {
        let (new, old) = (&mut self.new.storage.columns[id], &mut self.old.storage.columns[id]);
        // SAFETY: the log of a component holds these pairs.
        if let Some(log) = unsafe { inherit::<(Entity, Option<T>)>(new.log.as_deref_mut(), old.log.as_deref_mut()) } {
            let entities = old.present.indices().map(|index| self.old.entities.at(index));
            let vanished = entities.filter(|&it| !(new.present.has(it.slot()) && self.new.entities.is_current(it)));
            vanished.for_each(|entity| log.hold((entity, None)));
        }
    }

    unsafe fn event(&mut self, id: usize) {
        // SAFETY: same contract.
        unsafe { inherit::<T>(Some(&mut *self.new.events[id]), Some(&mut *self.old.events[id])) };
    }

    unsafe fn relation(&mut self, id: usize) {
        let [added, removed] = [Side::Source, Side::Target].map(|side| self.new.catalog.marker(id, side));
        let (new, old) = (&mut self.new.storage.columns, &mut self.old.storage.columns);
        // SAFETY: same contract, both worlds are borrowed mutably, and the logs hold these items.
        unsafe {
            let edges = |relations: &[Erased]| relations[id].cell::<Edges<T>>().as_ptr();
            let (ours, theirs) = (&*edges(&self.new.relations), &mut *edges(&self.old.relations));
            if let Some(log) = inherit(new[added].log.as_deref_mut(), old[added].log.as_deref_mut()) {
                ours.lacking_in(theirs).for_each(|(_, source, target)| log.hold((source, target)));
            }
            if let Some(log) = inherit(new[removed].log.as_deref_mut(), old[removed].log.as_deref_mut()) {
                let vanished: Vec<_> = theirs.lacking_in(ours).collect();
                vanished.into_iter().for_each(|(at, ..)| log.hold(theirs.unlink(at)));
            }
        }
    }
}
