//! Turns a world into the sections of a save.

use super::codecs::Listing;
use super::program::Program;
use super::types::Types;
use super::{ENTITIES, GROUPS, MARKER, PADDING, PARTITION, PROGRAM, Persist, TICK, VACANT};
use crate::state::serial::canonical::Canonical;
use crate::state::serial::document::{self, Codec, List, Packs, Section};
use crate::state::serial::record::Resource;
use crate::state::serial::source::{Error, Source};
use crate::state::serial::table::{Entry, Table};
use crate::state::serial::unique::{check_lists, check_systems};
use crate::state::serial::value::{Value, Values, filled};
use crate::store::Store;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use serde::ser::{Serialize, Serializer};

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
        let state = Canonical::of(self.0);
        let (table, types) = (Table::of::<W>(state.world), Types::of::<W>(state.world));
        document::write(serializer, MARKER, &|is_readable| pack(state, &table, &types, is_readable))
    }
}

fn pack(state: Canonical<'_>, table: &Table, types: &Types, is_readable: bool) -> Result<Packs, String> {
    let mut typed: Vec<_> = table.0.iter().filter_map(|&entry| section(state, entry)).collect();
    typed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if let Some(pair) = typed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(format!("two systems keep a `Local` as `{}`; rename one", pair[0].0));
    }
    let listing = &Listing::of(state.world, state.names, types);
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
    Packs::new(&all.iter().map(|(key, section)| (*key, section as _)).collect::<Vec<_>>(), is_readable)
}

/// The key and the section of a type, if it has any state.
fn section<'w>(state: Canonical<'w>, entry: Entry) -> Option<(String, Box<dyn Value + 'w>)> {
    let (world, catalog, mut values) = (state.world, state.world.catalog, Values::default());
    Some(match entry {
        Entry::Component(id, of) => {
            (List::Component.key(catalog.components[id].stable_name), Box::new(state.column(id, of)?))
        }
        Entry::Resource(id, value) => {
            let resource = Resource { value: values.add(value(world, id)), seen_by: state.seen_by(id) };
            (List::Resource.key(catalog.resources[id].stable_name), Box::new(filled(resource, values)))
        }
        Entry::Event(id, event) => {
            let events = Some(state.events(id, event, &mut values)).filter(|it| !it.readers.is_empty())?;
            (List::Event.key(catalog.events[id].stable_name), Box::new(filled(events, values)))
        }
        Entry::Relation(id, of) => {
            let relation = Some(state.relation(id, of, &mut values))
                .filter(|it| !(it.edges.is_empty() && it.added.readers.is_empty() && it.removed.readers.is_empty()))?;
            (List::Relation.key(catalog.relations[id].stable_name), Box::new(filled(relation, values)))
        }
        Entry::Local(at, value) => {
            (List::Local.key(state.names.local(at)), Box::new(filled(values.add(value(world, at)), values)))
        }
    })
}

/// A section that borrows the world's values, with the codec of the one that owns them.
struct Borrowed<'a>(&'a dyn Value, &'a Codec<dyn Any>);

impl Section for Borrowed<'_> {
    fn value(&self) -> &dyn Value {
        self.0
    }

    fn read_back(&self, source: Source<'_, '_>) -> Result<(), Error> {
        self.1.0(source).map(drop)
    }
}
