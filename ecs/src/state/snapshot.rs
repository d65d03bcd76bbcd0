//! Copies of a whole world: clones, snapshots and restores.

use crate::base::cell::{Erased, Unshared};
use crate::change::Role;
use crate::component::{Component, Storable};
use crate::entity::Entity;
use crate::relation::{Edges, Side};
use crate::schedule::Scheduled;
use crate::storage::StorageCopy;
use crate::store::{Lends, LocalSlot, Marker, Slot, Store, StreamId, Visit, Visitor, WorldState, visit};
use crate::stream::{ErasedStream, Stream};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

/// A world whose components, resources, events, relations and `Local`s are all `Clone`.
/// Wrap what is not in [`Transient`](crate::Transient).
pub trait Rollback: Scheduled + for<'a> Visit<Self, Copier<'a>> {}

impl<W: Scheduled + for<'a> Visit<W, Copier<'a>>> Rollback for W {}

/// The whole state of a world at one moment, from [`World::snapshot`](crate::World::snapshot).
pub struct Snapshot<W>(pub(crate) Box<Store<W>>);

impl<W> Snapshot<W> {
    /// The world's [tick](crate::World::current_tick) when it was taken.
    #[must_use]
    pub fn tick(&self) -> u64 {
        self.0.state().tick
    }
}

impl<W: Rollback> Snapshot<W> {
    /// Unlike a clone, this makes the world keep epochs, since more snapshots and restores are to be expected.
    pub(crate) fn of(world: &Store<W>) -> Self {
        world.state().storage.keep_epochs();
        Self(Box::new(world.clone()))
    }

    pub(crate) fn retake(&mut self, world: &Store<W>) {
        world.state().storage.keep_epochs();
        Store::clone_from(&mut self.0, world);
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

impl<W: Rollback> Clone for Store<W> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(false);
        copy.state_mut().settings = self.state().settings;
        copy.clone_from(self);
        copy
    }

    /// Keeps this world's memory, views, senders and settings. If a `Clone` or a `Drop` panics, the
    /// entities are left without components.
    fn clone_from(&mut self, source: &Self) {
        self.state_mut().copy_from(source.state(), |mut copier| {
            let locals = &copier.from.locals;
            visit::<W, _>(&mut copier, locals);
        });
    }
}

impl WorldState {
    /// `visit` shows the copier every type of the two worlds.
    fn copy_from(&mut self, from: &Self, visit: fn(Copier<'_>)) {
        visit(Copier { pass: Pass::Rewind(self), from });
        let mut to = scopeguard::guard(self, Self::discard_contents);
        to.copy_untyped(from);
        to.storage.copy_from(&from.storage, &mut |columns| visit(Copier { pass: Pass::Columns(columns), from }));
        visit(Copier { pass: Pass::Rest(&mut to), from });
        scopeguard::ScopeGuard::into_inner(to);
    }

    fn copy_untyped(&mut self, from: &Self) {
        self.entities.copy_from(&from.entities);
        (self.tick, self.version_floor) = (from.tick, from.version_floor);
        #[cfg(feature = "serde")]
        self.copy_replication(from);
        self.skipped.clone_from(&from.skipped);
        self.errors.clone_from(&from.errors);
        for (ours, theirs) in self.schedules.iter_mut().zip(&from.schedules) {
            for (slot, theirs) in ours.slots.iter_mut().zip(&theirs.slots) {
                if let (Slot::Seen { version, .. }, Slot::Seen { version: seen, .. }) = (&mut **slot, &**theirs) {
                    *version = if ours.role == Role::Simulation { *seen } else { 0 };
                }
            }
        }
    }
}

/// Copies the values of each type, in three passes.
pub struct Copier<'a> {
    pass: Pass<'a>,
    from: &'a WorldState,
}

enum Pass<'a> {
    /// Runs while the old state is still there, and notes for the views what is about to vanish.
    Rewind(&'a mut WorldState),
    Columns(StorageCopy<'a>),
    Rest(&'a mut WorldState),
}

impl<T> Lends<T> for Copier<'_> {}

/// Empties a stream, and returns it if a view must be told of differences.
fn rewind<E: 'static>(stream: Option<&mut ErasedStream>) -> Option<&mut Stream<E>> {
    let stream = stream?.get_mut::<Stream<E>>();
    stream.rewind();
    stream.is_viewed().then_some(stream)
}

fn copy_stream<E: Clone + 'static>(to: &mut WorldState, from: &WorldState, id: StreamId) {
    if let (Some(to), Some(from)) = (to.stream_mut(id), from.stream(id)) {
        to.get_mut::<Stream<E>>().copy_from(from.get());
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

impl<T: Copyable + Storable> Visitor<T> for Copier<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        match &mut self.pass {
            Pass::Rewind(to) => {
                if rewind::<(Entity, Option<T>)>(to.storage.log_mut(id)).is_some() {
                    let vanished = to.vanishing(id, self.from);
                    to.hold_vanished::<T>(id, vanished);
                }
            }
            Pass::Columns(columns) => columns.column::<T>(id),
            Pass::Rest(to) => copy_stream::<(Entity, Option<T>)>(to, self.from, StreamId::Log(id)),
        }
    }

    fn resource(&mut self, id: usize) {
        if let Pass::Rest(to) = &mut self.pass {
            to.copy_resource::<T>(self.from, id);
        }
    }

    fn event(&mut self, id: usize) {
        match &mut self.pass {
            Pass::Rewind(to) => _ = rewind::<T>(Some(&mut to.events[id])),
            Pass::Columns(_) => {}
            Pass::Rest(to) => copy_stream::<T>(to, self.from, StreamId::Event(id)),
        }
    }

    fn relation(&mut self, id: usize) {
        let (from, theirs) = (self.from, self.from.edges::<T>(id));
        let [outgoing, incoming] = [Side::Source, Side::Target].map(|side| from.catalog.marker(id, side));
        match &mut self.pass {
            Pass::Rewind(to) => {
                let ours = to.relations[id].get::<Edges<T>>();
                if let Some(log) = rewind(to.storage.log_mut(outgoing)) {
                    theirs.lacking_in(ours).for_each(|(_, source, target)| log.hold((source, target)));
                }
                if let Some(log) = rewind(to.storage.log_mut(incoming)) {
                    ours.lacking_in(theirs)
                        .for_each(|(at, source, target)| log.hold((source, target, ours.payload(at).clone())));
                }
            }
            Pass::Columns(columns) => [outgoing, incoming].into_iter().for_each(|id| columns.column::<Marker>(id)),
            Pass::Rest(to) => {
                copy_stream::<(Entity, Entity)>(to, from, StreamId::Log(outgoing));
                copy_stream::<(Entity, Entity, T)>(to, from, StreamId::Log(incoming));
                to.edges_mut::<T>(id).copy_from(theirs, from.catalog.relations[id].inertia.is_inert());
            }
        }
    }

    fn local(&mut self, at: LocalSlot) {
        let Pass::Rest(to) = &mut self.pass else { return };
        match to.local_mut(at) {
            Some(value) => value.get_mut::<Unshared<T>>().get_mut().clone_from(self.from.local(at)),
            empty => *empty = Some(Erased::new(Unshared::new(self.from.local::<T>(at).clone()))),
        }
    }
}

impl WorldState {
    /// The entities that have a value in a column here, and none in the world that is about to take its place.
    pub(super) fn vanishing(&self, id: usize, next: &Self) -> Vec<Entity> {
        let entities = self.storage.view(id).present().indices().map(|index| self.entities.at(index));
        entities.filter(|&entity| !next.holds(next.storage.view(id), entity)).collect()
    }

    /// Tells the views that read the removals of a `T` of these.
    pub(super) fn hold_vanished<T: 'static>(&mut self, id: usize, entities: Vec<Entity>) {
        if let Some(log) = self.storage.log_mut(id).map(|log| log.get_mut::<Stream<(Entity, Option<T>)>>()) {
            entities.into_iter().for_each(|entity| log.hold((entity, None)));
        }
    }
}
