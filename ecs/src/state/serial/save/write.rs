//! Turns a world into the sections of a save.

use super::codecs::Listing;
use super::program::Program;
use super::{ENTITIES, GROUPS, MARKER, PADDING, PARTITION, PROGRAM, Persist, TICK, VACANT};
use crate::component::Component;
use crate::state::serial::bounds::Writable;
use crate::state::serial::canonical::Canonical;
use crate::state::serial::document::{self, Codec, List, Section, Source};
use crate::state::serial::packed::{self, Writer};
use crate::state::serial::unique::{check_lists, check_systems};
use crate::store::{Lends, LocalSlot, Store, Visitor, visit};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use serde::ser::{self, Serialize, Serializer};

/// A world, ready to be given to any serde format. From [`World::save`](crate::World::save).
pub struct Save<'w, W>(&'w Store<W>);

impl<'w, W> Save<'w, W> {
    pub(crate) fn of(store: &'w Store<W>) -> Self {
        Self(store)
    }
}

impl<W> fmt::Debug for Save<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Save").field(&self.0).finish()
    }
}

impl<W: Persist> Serialize for Save<'_, W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        check_lists::<W>();
        check_systems::<W>();
        let (state, mut sections) = (Canonical::of(self.0), Vec::new());
        let mut saver = Saver { state, sections: &mut sections };
        visit::<W, _>(&mut saver, &state.world.locals);
        sections.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        if let Some(pair) = sections.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(ser::Error::custom(format_args!("two systems keep a `Local` as `{}`; rename one", pair[0].0)));
        }
        write(serializer, state, sections, &Listing::of::<W>(state.world, state.names))
    }
}

fn write<'w, S: Serializer>(
    serializer: S,
    state: Canonical<'w>,
    typed: Vec<(String, Box<dyn Value + 'w>)>,
    listing: &Listing,
) -> Result<S::Ok, S::Error> {
    let (entities, vacant, groups) = (state.entities(), state.vacant(), state.groups());
    let mut all: Vec<(&str, &dyn Value)> = [(TICK, &state.world.tick as _), (ENTITIES, &entities as _)].into();
    all.extend(vacant.as_ref().map(|vacant| (VACANT, vacant as _)));
    let partition = state.allocator().partition().bounds();
    all.extend(partition.as_ref().map(|bounds| (PARTITION, bounds as _)));
    all.push((GROUPS, &groups));
    let padding = entities.padding(state.world);
    all.extend(padding.as_ref().map(|zeros| (PADDING, zeros as _)));
    all.extend(typed.iter().map(|(key, section)| (key.as_str(), &**section)));
    let program = Program::of(state.world, state.names, listing);
    all.push((PROGRAM, &program));
    let all: Vec<_> = all.into_iter().map(|(key, value)| (key, Borrowed(value, &listing.codecs[key]))).collect();
    document::write(serializer, MARKER, all.iter().map(|(key, section)| (*key, section as _)))
}

/// A section that borrows the world's values, with the codec of the one that owns them.
struct Borrowed<'a>(&'a dyn Value, &'a Codec<dyn Any>);

impl Section for Borrowed<'_> {
    fn write(&self, writer: &mut Writer) -> Result<(), packed::Error> {
        self.0.write(writer)
    }

    fn read_back(&self, source: Source<'_, '_>) -> erased_serde::Result<()> {
        self.1.0(source).map(drop)
    }
}

trait Value {
    fn write(&self, writer: &mut Writer) -> Result<(), packed::Error>;
}

impl<T: Serialize> Value for T {
    fn write(&self, writer: &mut Writer) -> Result<(), packed::Error> {
        self.serialize(writer)
    }
}

/// The section of a split component, whose values are put together only while it is written.
struct Joined<'w, T>(Canonical<'w>, usize, PhantomData<T>);

impl<T: Component + Serialize> Serialize for Joined<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Self(state, id, _), mut values) = (self, Vec::new());
        let column = state.world.storage.column::<T>(id);
        column.view().present().words().for_each(|(block, _)| values.extend(column.joined(block)));
        state.column(id, &values).expect("it has left a trace").serialize(serializer)
    }
}

/// Collects a section for each type that has any state.
pub struct Saver<'a, 'w> {
    state: Canonical<'w>,
    sections: &'a mut Vec<(String, Box<dyn Value + 'w>)>,
}

impl<'w> Saver<'_, 'w> {
    fn add(&mut self, list: List, name: &str, section: impl Serialize + 'w) {
        self.sections.push((list.key(name), Box::new(section)));
    }
}

impl<T> Lends<T> for Saver<'_, '_> {}

impl<T: Writable + Sync + 'static> Visitor<T> for Saver<'_, '_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let name = self.state.world.catalog.components[id].stable_name;
        if const { T::__SPLIT.is_some() } {
            let has_values = self.state.world.storage.view(id).present().first().is_some();
            if has_values || self.state.column::<T>(id, &[]).is_some() {
                self.add(List::Component, name, Joined::<T>(self.state, id, PhantomData));
            }
        } else if let Some(column) = self.state.column::<T>(id, &[]) {
            self.add(List::Component, name, column);
        }
    }

    fn resource(&mut self, id: usize) {
        let resource = self.state.resource::<T>(id);
        self.add(List::Resource, self.state.world.catalog.resources[id].stable_name, resource);
    }

    fn event(&mut self, id: usize) {
        let events = self.state.events::<T>(id);
        if !events.readers.is_empty() {
            self.add(List::Event, self.state.world.catalog.events[id].stable_name, events);
        }
    }

    fn relation(&mut self, id: usize) {
        let relation = self.state.relation::<T>(id);
        if !(relation.edges.is_empty() && relation.added.readers.is_empty() && relation.removed.readers.is_empty()) {
            self.add(List::Relation, self.state.world.catalog.relations[id].stable_name, relation);
        }
    }

    fn local(&mut self, at: LocalSlot) {
        self.add(List::Local, self.state.names.local(at), self.state.world.local::<T>(at));
    }
}
