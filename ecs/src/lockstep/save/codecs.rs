//! Says how to read the section of each type, for a load and for a save's check of itself.

use super::{ENTITIES, GROUPS, PADDING, TICK, VACANT};
use crate::lockstep::bounds::{Readable, Writable};
use crate::lockstep::document::{Codec, Codecs, List};
use crate::lockstep::names::Names;
use crate::lockstep::record::{Column, Entities, Group, Relation, Resource, Unread, Vacant};
use crate::storage::Storable;
use crate::world::{Core, Lends, LocalSlot, Locals, Visit, Visitor};
use core::any::Any;

/// Collects the codecs.
pub struct Lister<'a> {
    core: &'a Core,
    names: &'a Names,
    codecs: Codecs<dyn Any>,
}

/// `core` is of a `W`.
pub(super) fn codecs<W: for<'a> Visit<W, Lister<'a>>>(core: &Core, names: &Names) -> Codecs<dyn Any> {
    let mut lister = Lister { core, names, codecs: untyped() };
    // SAFETY: this visitor touches no value.
    unsafe { W::visit(&mut lister, &mut Locals(core.locals.iter())) };
    lister.codecs
}

fn untyped() -> Codecs<dyn Any> {
    let codecs = [
        (TICK, Codec::any::<u64>()),
        (ENTITIES, Codec::any::<Entities<'_>>()),
        (VACANT, Codec::any::<Vacant>()),
        (GROUPS, Codec::any::<alloc::vec::Vec<Group<'_>>>()),
        (PADDING, Codec::any::<alloc::vec::Vec<u8>>()),
    ];
    codecs.into_iter().map(|(key, codec)| (key.into(), codec)).collect()
}

impl Lister<'_> {
    fn add(&mut self, list: List, name: &str, codec: Codec<dyn Any>) {
        self.codecs.insert(list.key(name), codec);
    }
}

impl<T> Lends<T> for Lister<'_> {}

impl<T: Writable + Readable + Storable> Visitor<T> for Lister<'_> {
    unsafe fn component(&mut self, id: usize) {
        self.add(List::Component, self.core.catalog.components[id].stable_name, Codec::any::<Column<'_, T>>());
    }

    unsafe fn resource(&mut self, id: usize) {
        self.add(List::Resource, self.core.catalog.resources[id].stable_name, Codec::any::<Resource<'_, T>>());
    }

    unsafe fn event(&mut self, id: usize) {
        self.add(List::Event, self.core.catalog.events[id].stable_name, Codec::any::<Unread<'_, T>>());
    }

    unsafe fn relation(&mut self, id: usize) {
        self.add(List::Relation, self.core.catalog.relations[id].stable_name, Codec::any::<Relation<'_, T>>());
    }

    unsafe fn local(&mut self, at: LocalSlot) {
        self.add(List::Local, self.names.local(at), Codec::any::<T>());
    }
}
