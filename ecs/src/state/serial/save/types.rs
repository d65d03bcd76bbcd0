//! How to read and store the values of each type of a world. As with the table for writing, each function here is
//! compiled for every listed type, and so only gives a value its type back.

use crate::base::cell::{Erased, Unshared};
use crate::component::{Component, Storable};
use crate::entity::Entity;
use crate::relation::{Edges, Relation, Side};
use crate::state::serial::bounds::{Readable, Writable};
use crate::state::serial::document::{Codec, List};
use crate::state::serial::edges::check_edges;
use crate::state::serial::names::Names;
use crate::state::serial::pool::{Pool, ReadValue};
use crate::state::serial::record::{self, Column, Name, Resource, Unread};
use crate::state::serial::source::{Error, Source};
use crate::state::serial::table::Of;
use crate::state::serial::value::Hole;
use crate::store::{Lends, LocalSlot, ResourceCell, Visit, Visitor, WorldState, visit};
use crate::stream::{ErasedStream, Stream};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;

/// A section that was read. That of a component, an event or a relation is its record and a [`Pool`].
pub(super) type Section = Box<dyn Any>;

/// One listed type with its id, or one `Local`. A function that gets a section of another type returns `None`.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Component(usize, Option<InsertSplit>),
    /// The function stores the value, and returns who has seen it.
    Resource(usize, fn(Section, &mut ResourceCell) -> Option<Vec<Name<'static>>>),
    /// The function sends an event.
    Event(usize, fn(&mut ErasedStream, &mut Pool, Hole)),
    Relation(usize, &'static dyn LoadRelation),
    /// With the name of its type, and a function that makes the content of its slot.
    Local(LocalSlot, &'static str, fn(Section) -> Option<Erased>),
}

impl Kind {
    /// Its list, and the key of its section.
    pub(super) fn key(self, world: &WorldState, names: &Names) -> (List, String) {
        let (list, name) = match self {
            Self::Component(id, _) => (List::Component, world.catalog.components[id].stable_name),
            Self::Resource(id, _) => (List::Resource, world.catalog.resources[id].stable_name),
            Self::Event(id, _) => (List::Event, world.catalog.events[id].stable_name),
            Self::Relation(id, _) => (List::Relation, world.catalog.relations[id].stable_name),
            Self::Local(at, ..) => (List::Local, names.local(at)),
        };
        (list, list.key(name))
    }
}

/// Moves a value into the column with an id. Only a split component needs code of its own for that.
pub(super) type InsertSplit = fn(&mut WorldState, usize, Entity, &mut Pool, Hole);

fn insert_split<T: Component>(world: &mut WorldState, id: usize, entity: Entity, pool: &mut Pool, hole: Hole) {
    world.put::<T>(id, entity, pool.take(hole));
}

pub(super) trait LoadRelation {
    /// Adds the edges to a world that has none, if they keep the relation's rules.
    fn link(&self, world: &mut WorldState, id: usize, edges: &[Edge], pool: &mut Pool) -> Result<(), String>;

    fn log_removal(&self, log: &mut ErasedStream, edge: Edge, pool: &mut Pool);

    /// Tells the views that read one side's log of the edges that only `new` has, or only `old`.
    fn hold_difference(&self, old: &mut WorldState, new: &mut WorldState, id: usize, side: Side);
}

type Edge = (Entity, Entity, Hole);

impl<T: Relation> LoadRelation for Of<T> {
    fn link(&self, world: &mut WorldState, id: usize, edges: &[Edge], pool: &mut Pool) -> Result<(), String> {
        let ends = edges.iter().map(|&(source, target, _)| (source, target));
        check_edges::<T>(&world.edges::<T>(id).graph, |_, _| true, ends, |entity| world.entities.contains(entity))?;
        edges.iter().for_each(|&(source, target, hole)| world.link::<T>(id, source, target, pool.take(hole)));
        Ok(())
    }

    fn log_removal(&self, log: &mut ErasedStream, (source, target, hole): Edge, pool: &mut Pool) {
        log.get_mut::<Stream<(Entity, Entity, T)>>().push((source, target, pool.take(hole)));
    }

    fn hold_difference(&self, old: &mut WorldState, new: &mut WorldState, id: usize, side: Side) {
        let (ours, theirs) = (new.relations[id].get::<Edges<T>>(), old.relations[id].get_mut::<Edges<T>>());
        let Some(log) = new.storage.log_mut(new.catalog.marker(id, side)) else { return };
        if let Side::Source = side {
            let log = log.get_mut::<Stream<(Entity, Entity)>>();
            ours.lacking_in(theirs).for_each(|(_, source, target)| log.hold((source, target)));
        } else {
            let vanished: Vec<_> = theirs.lacking_in(ours).collect();
            vanished.into_iter().for_each(|(at, ..)| log.get_mut::<Stream<_>>().hold(theirs.unlink(at)));
        }
    }
}

/// Reads the record of a list's section. As it is not generic, the records are compiled in this crate.
fn read_record(list: List, source: Source<'_, '_>, read: ReadValue) -> Result<Section, Error> {
    Ok(match list {
        List::Component => Box::new(Pool::record::<Column<'_, Hole>>(source, read)?),
        List::Event => Box::new(Pool::record::<Unread<'_, Hole>>(source, read)?),
        _ => Box::new(Pool::record::<record::Relation<'_, Hole>>(source, read)?),
    })
}

fn read_column<T: Readable + Storable>(source: Source<'_, '_>) -> Result<Section, Error> {
    read_record(List::Component, source, Pool::read::<T>)
}

/// The types of a world in the order of its lists, and how to read the section of each.
pub struct Types(pub(super) Vec<(Kind, Codec<dyn Any>)>);

impl Types {
    pub(super) fn of<W: Visit<W, Self>>(world: &WorldState) -> Self {
        let mut types = Self(Vec::new());
        visit::<W, _>(&mut types, &world.locals);
        types
    }
}

impl<T> Lends<T> for Types {}

impl<T: Writable + Readable + Storable> Visitor<T> for Types {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let insert = const { if T::__SPLIT.is_some() { Some(insert_split::<T> as InsertSplit) } else { None } };
        self.0.push((Kind::Component(id, insert), Codec(read_column::<T>)));
    }

    fn resource(&mut self, id: usize) {
        let kind = Kind::Resource(id, |section, cell| {
            let Resource::<T> { value, seen_by } = *section.downcast().ok()?;
            *cell.unmarked() = value;
            Some(seen_by)
        });
        // This record has no hole, since only its type knows whether a value may be missing.
        self.0.push((kind, Codec::any::<Resource<'_, T>>()));
    }

    fn event(&mut self, id: usize) {
        let kind = Kind::Event(id, |stream, pool, hole| stream.get_mut::<Stream<T>>().push(pool.take(hole)));
        self.0.push((kind, Codec(|source| read_record(List::Event, source, Pool::read::<T>))));
    }

    fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let kind = Kind::Relation(id, &Of::<T>(PhantomData));
        self.0.push((kind, Codec(|source| read_record(List::Relation, source, Pool::read::<T>))));
    }

    fn local(&mut self, at: LocalSlot) {
        let wrap = |section: Section| Some(Erased::new(Unshared::<T>::new(*section.downcast().ok()?)));
        self.0.push((Kind::Local(at, core::any::type_name::<T>(), wrap), Codec::any::<T>()));
    }
}
