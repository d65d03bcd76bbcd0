//! Copies of a whole world: clones, snapshots and restores.

use super::catalog::Marker;
use super::{Core, Declared, Lends, LocalSlot, Locals, Store, Visit, Visitor};
use crate::Entity;
use crate::cell::{Defer, Erased};
use crate::change::Role;
use crate::relation::{Edges, Side};
use crate::storage::Storable;
use crate::stream::{AnyStream, Stream};
use crate::system::Slot;
use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;

/// A world whose components, resources, events, relations and `Local`s are all `Clone`.
/// Wrap what is not in [`Transient`](crate::Transient).
pub trait Rollback: Declared + Visit<Self, Copier> {}

impl<W: Declared + Visit<W, Copier>> Rollback for W {}

/// The whole state of a world at one moment, from [`World::snapshot`](crate::World::snapshot).
pub struct Snapshot<W>(pub(crate) Box<Store<W>>);

impl<W> Snapshot<W> {
    /// The world's [tick](crate::World::current_tick) when it was taken.
    #[must_use]
    pub fn tick(&self) -> u64 {
        self.0.0.tick
    }
}

impl<W: Rollback> Clone for Snapshot<W> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<W> fmt::Debug for Snapshot<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(&self.0).finish()
    }
}

impl<W: Declared> Store<W> {
    pub(crate) fn of(world: &W) -> &Self {
        W::__store(world)
    }

    pub(crate) fn of_mut(world: &mut W) -> &mut Self {
        W::__store_mut(world)
    }
}

impl<W: Rollback> Clone for Store<W> {
    fn clone(&self) -> Self {
        let mut copy = Self(Core::new(W::CATALOG, W::PLANS, false), PhantomData);
        (copy.0.wide, copy.0.threads) = (self.0.wide, self.0.threads);
        #[cfg(feature = "serde")]
        {
            copy.0.replication.allowance = self.0.replication.allowance;
        }
        copy.clone_from(self);
        copy
    }

    /// Keeps this world's memory, views, senders and settings. If a `Clone` or a `Drop` panics, the
    /// entities are left without components.
    fn clone_from(&mut self, source: &Self) {
        let (to, from) = (&raw mut self.0, &source.0);
        // SAFETY: both are cores of a `W`, no system is running, and `to` is only borrowed briefly.
        unsafe {
            let visit = |rewinding| W::visit(&mut Copier { to, from, rewinding }, &mut Locals(from.locals.iter()));
            visit(true);
            let on_panic = Defer::new(move || (*to).discard_values());
            (*to).storage.copy_shape(&from.storage);
            (*to).copy_untyped(from);
            visit(false);
            on_panic.cancel();
        }
    }
}

impl Core {
    fn discard_values(&mut self) {
        self.storage.clear();
        self.relations = self.catalog.relations.iter().map(|info| (info.new)()).collect();
    }

    fn copy_untyped(&mut self, from: &Self) {
        self.entities.copy_from(&from.entities);
        (self.tick, self.version_floor) = (from.tick, from.version_floor);
        #[cfg(feature = "serde")]
        self.replication.copy_from(&from.replication);
        self.skipped.clone_from(&from.skipped);
        for (ours, theirs) in self.schedules.iter_mut().zip(&from.schedules) {
            for (slot, theirs) in ours.slots.iter_mut().zip(&theirs.slots) {
                // SAFETY: no system is running.
                let theirs = unsafe { theirs.read() };
                if let (Slot::Seen { version, .. }, Slot::Seen { version: seen, .. }) = (slot.get_mut(), theirs) {
                    *version = if ours.role == Role::Simulation { *seen } else { 0 };
                }
            }
        }
    }
}

/// Copies the values of each type. A first pass, `rewinding`, runs while the old state is still
/// there, and notes for the views what is about to vanish.
pub struct Copier {
    to: *mut Core,
    from: *const Core,
    rewinding: bool,
}

impl<T> Lends<T> for Copier {}

impl Copier {
    fn cores(&mut self) -> (&mut Core, &Core) {
        // SAFETY: `clone_from` borrows both worlds for as long as this visitor exists.
        unsafe { (&mut *self.to, &*self.from) }
    }

    /// Does this pass's work for a stream, and returns it if a view must be told of differences.
    ///
    /// # Safety
    /// Both are the same stream of `E`, or both are absent.
    unsafe fn stream<'s, E: Clone>(
        rewinding: bool,
        to: Option<&'s mut (dyn AnyStream + 'static)>,
        from: Option<&(dyn AnyStream + 'static)>,
    ) -> Option<&'s mut Stream<E>> {
        // SAFETY: same contract.
        unsafe {
            let to = to?.typed_mut::<E>();
            if rewinding {
                to.rewind();
            } else {
                to.copy_from(from?.typed::<E>());
            }
            (rewinding && to.is_viewed()).then_some(to)
        }
    }
}

/// # Safety
/// Both hold a `T` if they hold anything, and nothing else uses them.
unsafe fn copy_value<T: Clone + Storable>(to: &mut Option<Erased>, from: Option<&Erased>) {
    // SAFETY: same contract.
    unsafe {
        let from = from.expect("a finished world has all its values").cell::<T>().read();
        match to {
            Some(to) => to.cell::<T>().write().clone_from(from),
            None => *to = Some(Erased::new(from.clone())),
        }
    }
}

/// `Clone`, with advice for state that lacks it.
#[diagnostic::on_unimplemented(
    message = "the world cannot be copied, because `{Self}` is not `Clone`",
    label = "copies every component, resource, event, relation and `Local`",
    note = "derive `Clone` for `{Self}`, or put the resource, `Local` or field that a copy can do without in a `Transient`"
)]
pub trait Copyable: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Clone> Copyable for T {}

impl<T: Copyable + Storable> Visitor<T> for Copier {
    unsafe fn component(&mut self, id: usize) {
        let rewinding = self.rewinding;
        let (to, from) = self.cores();
        let (column, source) = (&mut to.storage.columns[id], &from.storage.columns[id]);
        // SAFETY: column `id` holds `T` in both worlds, and its log these pairs.
        unsafe {
            if let Some(log) =
                Self::stream::<(Entity, Option<T>)>(rewinding, column.log.as_deref_mut(), source.log.as_deref())
            {
                let entities = column.present.indices().map(|index| to.entities.at(index));
                entities
                    .filter(|&entity| !from.holds(from.storage.view(id), entity))
                    .for_each(|entity| log.hold((entity, None)));
            }
            if !rewinding {
                column.tracker.copy_from(&source.tracker, &source.present);
                to.storage.copy_values::<T>(&from.storage, id);
            }
        }
    }

    unsafe fn resource(&mut self, id: usize) {
        if !self.rewinding {
            let (to, from) = self.cores();
            // SAFETY: resource `id` is a `T` in both worlds, and no system is running.
            unsafe {
                let (to, from) = (to.resources[id].get_mut(), from.resources[id].read());
                (to.booked, to.written) = (from.booked, from.written);
                copy_value::<T>(&mut to.value, from.value.as_ref());
            }
        }
    }

    unsafe fn event(&mut self, id: usize) {
        let rewinding = self.rewinding;
        let (to, from) = self.cores();
        // SAFETY: event `id` is a `T` in both worlds.
        unsafe { Self::stream::<T>(rewinding, Some(&mut *to.events[id]), Some(&*from.events[id])) };
    }

    unsafe fn relation(&mut self, id: usize) {
        let rewinding = self.rewinding;
        let (to, from) = self.cores();
        let (outgoing, incoming) = (to.catalog.marker(id, Side::Source), to.catalog.marker(id, Side::Target));
        let log = |marker: usize| from.storage.columns[marker].log.as_deref();
        // SAFETY: relation `id` has payloads of `T` in both worlds, and its logs these items.
        unsafe {
            let (ours, theirs) = (to.relations[id].cell::<Edges<T>>().write(), from.edges::<T>(id));
            let columns = &mut to.storage.columns;
            if let Some(log) =
                Self::stream::<(Entity, Entity)>(rewinding, columns[outgoing].log.as_deref_mut(), log(outgoing))
            {
                theirs.lacking_in(ours).for_each(|(_, source, target)| log.hold((source, target)));
            }
            if let Some(log) =
                Self::stream::<(Entity, Entity, T)>(rewinding, columns[incoming].log.as_deref_mut(), log(incoming))
            {
                ours.lacking_in(theirs)
                    .for_each(|(at, source, target)| log.hold((source, target, ours.payload(at).clone())));
            }
            if !rewinding {
                // Should a `Clone` panic, `discard_values` replaces the edges.
                ours.graph.copy_from(&theirs.graph);
                ours.payloads.clone_from(&theirs.payloads);
                to.storage.copy_values::<Marker>(&from.storage, outgoing);
                to.storage.copy_values::<Marker>(&from.storage, incoming);
            }
        }
    }

    unsafe fn local(&mut self, at: LocalSlot) {
        if !self.rewinding {
            let (to, from) = self.cores();
            // SAFETY: the slot holds a `T` in both worlds, and no system is running.
            unsafe {
                let slots = (
                    to.schedules[at.schedule].slots[at.slot].get_mut(),
                    from.schedules[at.schedule].slots[at.slot].read(),
                );
                let (Slot::Local(to), Slot::Local(from)) = slots else { unreachable!("the slot of a `Local`") };
                copy_value::<T>(to, from.as_ref());
            }
        }
    }
}
