//! How to get at the values of each type of a world, for checksums, diffs and saves.
//!
//! The functions here are compiled for every listed type, and again whenever a type is added. So each only
//! gives a value its type back, and all logic is with those who walk the table.

use super::bounds::Writable;
use super::digest::Stop;
use super::value::{Filled, Hole, Out, Value};
use crate::change::Values;
use crate::component::{Component, ValueRef};
use crate::entity::Entity;
use crate::store::{Lends, LocalSlot, Visit, Visitor, WorldState, visit};
use crate::stream::ErasedStream;
use alloc::vec::Vec;
use core::marker::PhantomData;
use serde::Serialize;

/// One listed type with its id, or one `Local`.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Component(usize, &'static dyn ShowComponent),
    Resource(usize, fn(&WorldState, usize) -> &dyn Value),
    /// With the event at a position of its queue.
    Event(usize, fn(&ErasedStream, usize) -> &dyn Value),
    Relation(usize, &'static dyn ShowRelation),
    Local(LocalSlot, fn(&WorldState, LocalSlot) -> &dyn Value),
}

pub(super) trait ShowComponent {
    fn write_value(&self, value: ValueRef<'_>, out: &mut Out<'_, '_>) -> Result<(), Stop>;
}

impl dyn ShowComponent + '_ {
    /// Writes the value at an index of column `id`, which must have one.
    pub(super) fn write(&self, world: &WorldState, id: usize, index: usize, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        self.write_value(world.storage.view(id).values().get(index).expect("the value is present"), out)
    }

    /// A value of the component as it is, with no record around it.
    pub(super) fn alone(&self, value: ValueRef<'_>) -> impl Value {
        struct Alone<'a, 'v>(&'a dyn ShowComponent, ValueRef<'v>);

        impl Value for Alone<'_, '_> {
            fn write(&self, out: &mut Out<'_, '_>) -> Result<(), Stop> {
                self.0.write_value(self.1, out)
            }
        }
        Alone(self, value)
    }

    /// A value of the component that is not in its column, such as the copy that a subscriber keeps.
    pub(super) fn copy(&self, copy: ValueRef<'_>) -> impl Value {
        Filled(Hole::at(0), move |_, _, out| self.write_value(copy, out))
    }

    /// A record whose holes stand for these values of the component.
    pub(super) fn filled<R: Serialize>(&self, record: R, values: Vec<ValueRef<'_>>) -> impl Value {
        Filled(record, move |_, hole, out| self.write_value(values[hole.position()], out))
    }
}

/// Source, target and payload.
pub(super) type Edge<'a> = (Entity, Entity, &'a dyn Value);

pub(super) trait ShowRelation {
    /// The edges of relation `id`, oldest first.
    fn edges<'a>(&self, world: &'a WorldState, id: usize) -> Vec<Edge<'a>>;

    /// The removed edge at a position of the log's queue.
    fn removal<'a>(&self, log: &'a ErasedStream, at: usize) -> Edge<'a>;
}

/// Implements the traits of the tables for a `T`.
pub(super) struct Of<T>(pub(super) PhantomData<fn() -> T>);

impl<T: Component + Serialize> ShowComponent for Of<T> {
    fn write_value(&self, value: ValueRef<'_>, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        value.typed::<T>().write(out)
    }
}

/// [`Of`] for a split component, whose values have to be put together.
struct Joined<T>(PhantomData<fn() -> T>);

impl<T: Component + Serialize> ShowComponent for Joined<T> {
    fn write_value(&self, value: ValueRef<'_>, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        value.lend(|value: &T| value.write(out))
    }
}

impl<T: Serialize + 'static> ShowRelation for Of<T> {
    fn edges<'a>(&self, world: &'a WorldState, id: usize) -> Vec<Edge<'a>> {
        let edges = world.edges::<T>(id);
        let edge = |at: usize| (edges.graph.edges[at].source, edges.graph.edges[at].target, edges.payload(at) as _);
        edges.by_age().into_iter().map(edge).collect()
    }

    fn removal<'a>(&self, log: &'a ErasedStream, at: usize) -> Edge<'a> {
        let (source, target, payload) = queued::<(Entity, Entity, T)>(log, at);
        (*source, *target, payload)
    }
}

/// The item at a position of a stream's queue.
pub(super) fn queued<E: 'static>(stream: &ErasedStream, at: usize) -> &E {
    stream.saved().item(at).downcast_ref().expect("the stream has items of this type")
}

/// The types of a world, in the order of its lists.
pub struct Table(pub(super) Vec<Entry>);

impl Table {
    pub(super) fn of<W: Visit<W, Self>>(world: &WorldState) -> Self {
        let mut table = Self(Vec::with_capacity(world.catalog.components.len()));
        visit::<W, _>(&mut table, &world.locals);
        table
    }
}

impl<T> Lends<T> for Table {}

impl<T: Writable + Sync + 'static> Visitor<T> for Table {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let of = const {
            if T::__SPLIT.is_some() { &Joined::<T>(PhantomData) as &dyn ShowComponent } else { &Of::<T>(PhantomData) }
        };
        self.0.push(Entry::Component(id, of));
    }

    fn resource(&mut self, id: usize) {
        self.0.push(Entry::Resource(id, |world, id| world.resources[id].value().get::<T>()));
    }

    fn event(&mut self, id: usize) {
        self.0.push(Entry::Event(id, |stream, at| queued::<T>(stream, at)));
    }

    fn relation(&mut self, id: usize) {
        self.0.push(Entry::Relation(id, &Of::<T>(PhantomData)));
    }

    fn local(&mut self, at: LocalSlot) {
        self.0.push(Entry::Local(at, |world, at| world.local::<T>(at)));
    }
}
