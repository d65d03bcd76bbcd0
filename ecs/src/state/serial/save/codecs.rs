//! Says how to read the section of each type, for a load and for a save's check of itself.

use super::program::Program;
use super::{ENTITIES, GROUPS, PADDING, PARTITION, PROGRAM, TICK, VACANT};
use crate::component::Component;
use crate::component::Storable;
use crate::state::serial::bounds::{Readable, Writable};
use crate::state::serial::document::{Codec, Codecs, List};
use crate::state::serial::names::Names;
use crate::state::serial::packed::{Packed, Style, Writer};
use crate::state::serial::record::{Column, Entities, Group, Relation, Resource, Unread, Vacant};
use crate::store::{Lends, LocalSlot, Visit, Visitor, WorldState, visit};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use serde::Serialize;

/// What a save needs to know about a world's types, by the keys of their sections.
pub(super) struct Listing {
    pub(super) codecs: Codecs<dyn Any>,
    /// The name of each `Local`'s type.
    pub(super) types: BTreeMap<String, &'static str>,
    /// The resources and `Local`s that hold no data.
    pub(super) transient: BTreeSet<String>,
}

/// Makes a [`Listing`].
pub struct Lister<'a> {
    world: &'a WorldState,
    names: &'a Names,
    listing: Listing,
}

impl Listing {
    pub(super) fn of<W: for<'a> Visit<W, Lister<'a>>>(world: &WorldState, names: &Names) -> Self {
        let mut lister = Lister {
            world,
            names,
            listing: Self { codecs: untyped(), types: BTreeMap::new(), transient: BTreeSet::new() },
        };
        visit::<W, _>(&mut lister, &world.locals);
        lister.listing
    }
}

/// Whether a resource or a `Local` holds no data. Such a type reads from no bytes of postcard, and not
/// because it takes anything.
fn is_transient(list: List, codec: &Codec<dyn Any>) -> bool {
    let mut writer = Writer::new(Style::Compact, false);
    let (nothing, written): (&[u8], _) = match list {
        List::Local => (&[], true.serialize(&mut writer)),
        // That byte is the length of `seen_by`.
        List::Resource => (&[0], Resource { value: true, seen_by: Vec::new() }.serialize(&mut writer)),
        _ => return false,
    };
    let mut source = postcard::Deserializer::from_bytes(nothing);
    let read_flag = |()| Packed::new(&writer.finish().bytes)?.read(&mut |source| codec.0(source).map(drop));
    codec.0(&mut <dyn erased_serde::Deserializer<'_>>::erase(&mut source)).is_ok()
        && written.and_then(read_flag).is_err()
}

fn untyped() -> Codecs<dyn Any> {
    let codecs = [
        (TICK, Codec::any::<u64>()),
        (PROGRAM, Codec::any::<Program>()),
        (ENTITIES, Codec::any::<Entities<'_>>()),
        (VACANT, Codec::any::<Vacant>()),
        (PARTITION, Codec::any::<(u32, u32)>()),
        (GROUPS, Codec::any::<Vec<Group<'_>>>()),
        (PADDING, Codec::any::<alloc::vec::Vec<u8>>()),
    ];
    codecs.into_iter().map(|(key, codec)| (key.into(), codec)).collect()
}

impl Lister<'_> {
    fn add(&mut self, list: List, name: &str, codec: Codec<dyn Any>) {
        self.listing.transient.extend(is_transient(list, &codec).then(|| list.key(name)));
        self.listing.codecs.insert(list.key(name), codec);
    }

    fn add_local(&mut self, at: LocalSlot, codec: Codec<dyn Any>, type_name: &'static str) {
        self.add(List::Local, self.names.local(at), codec);
        self.listing.types.insert(List::Local.key(self.names.local(at)), type_name);
    }
}

impl<T> Lends<T> for Lister<'_> {}

impl<T: Writable + Readable + Storable> Visitor<T> for Lister<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.add(List::Component, self.world.catalog.components[id].stable_name, Codec::any::<Column<'_, T>>());
    }

    fn resource(&mut self, id: usize) {
        self.add(List::Resource, self.world.catalog.resources[id].stable_name, Codec::any::<Resource<'_, T>>());
    }

    fn event(&mut self, id: usize) {
        self.add(List::Event, self.world.catalog.events[id].stable_name, Codec::any::<Unread<'_, T>>());
    }

    fn relation(&mut self, id: usize) {
        self.add(List::Relation, self.world.catalog.relations[id].stable_name, Codec::any::<Relation<'_, T>>());
    }

    fn local(&mut self, at: LocalSlot) {
        self.add_local(at, Codec::any::<T>(), core::any::type_name::<T>());
    }
}
