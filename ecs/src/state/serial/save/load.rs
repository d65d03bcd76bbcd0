//! Builds a world from the sections of a save.

use super::codecs::Listing;
use super::placement::Placement;
use super::sections::{self, Decoded};
use super::view_migration::take_over;
use super::{ENTITIES, GROUPS, PADDING, PARTITION, Persist, TICK, VACANT};
use crate::base::cell::{Erased, Unshared};
use crate::component::Component;
use crate::component::Storable;
use crate::relation::Relation;
use crate::relation::Side;
use crate::state::serial::LoadError;
use crate::state::serial::budget::{Account, Bill};
use crate::state::serial::document::List;
use crate::state::serial::edges::check_edges;
use crate::state::serial::error::ensure;
use crate::state::serial::names::{Named, Names, Subject};
use crate::state::serial::record::{self, Column, Entities, Resource, Unread, Vacant};
use crate::state::serial::unique::{check_lists, check_systems};
use crate::store::Slot;
use crate::store::{Lends, LocalSlot, Store, Visitor, WorldState, visit};
use crate::stream::{ErasedStream, Stream};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use serde::de::Deserializer;

/// The highest tick or count of missed items, which leaves room to count on for ever.
const MAX_COUNT: u64 = 1 << 62;

/// Replaces a world with a save, if `on_unknown` accepts the keys of the unknown sections.
pub(crate) fn load<'de, W: Persist, D: Deserializer<'de>, R>(
    world: &mut W,
    deserializer: D,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<R, LoadError> {
    let (loaded, unknown) = build(deserializer, WorldState::of(world).settings.load_allowance, on_unknown)?;
    take_over(Store::of_mut(world), loaded);
    Ok(unknown)
}

pub(super) fn build<'de, W: Persist, D: Deserializer<'de>, R>(
    deserializer: D,
    allowance: Option<u64>,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<(Store<W>, R), LoadError> {
    check_lists::<W>();
    check_systems::<W>();
    let mut store = Store::<W>::default();
    let world = store.state_mut();
    let (mut sections, placement, unknown) =
        sections::read(deserializer, world, W::PLANS, Listing::of::<W>, on_unknown)?;
    let locals = world.locals.clone();
    let mut bill = sections.get::<Entities<'_>>(ENTITIES).map(Entities::bill).unwrap_or_default();
    bill.bytes += sections.get::<Vec<u8>>(PADDING).map_or(0, Vec::len) as u64;
    let visit = |world: &mut WorldState, sections: &mut Decoded, bill: Option<&mut Bill>| {
        let mut loader = Loader { world, placement: &placement, sections, bill, result: Ok(()) };
        visit::<W, _>(&mut loader, &locals);
        loader.result
    };
    visit(world, &mut sections, Some(&mut bill))?;
    Account::default().check(world, &bill, allowance).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;
    sections.install(TICK, |tick| world.load_tick(tick))?;
    sections.install(PARTITION, |bounds| world.load_partition(bounds))?;
    sections.install(ENTITIES, |entities| world.load_entities(&entities))?;
    visit(world, &mut sections, None)?;
    sections.0.entry(VACANT.into()).or_insert_with(|| Box::new(Vacant::default()));
    sections.install(VACANT, |vacant| world.load_vacant(&vacant))?;
    sections.install(GROUPS, |groups: Vec<_>| world.load_groups(&groups))?;
    Ok((store, unknown))
}

/// Moves the sections into a new world. A type without one keeps its first state.
pub struct Loader<'a> {
    world: &'a mut WorldState,
    placement: &'a Placement,
    sections: &'a mut Decoded,
    /// With this, it only adds up the memory that the sections ask for.
    bill: Option<&'a mut Bill>,
    result: Result<(), LoadError>,
}

impl Loader<'_> {
    fn section<S: Any>(&mut self, key: String, action: impl FnOnce(&mut WorldState, &Names, S) -> Result<(), String>) {
        if self.result.is_ok() && self.bill.is_none() {
            self.result = self.sections.install(&key, |section| action(self.world, &self.placement.names, section));
        }
    }
}

impl<T> Lends<T> for Loader<'_> {}

impl<T: Storable> Visitor<T> for Loader<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let key = List::Component.key(self.world.catalog.components[id].stable_name);
        if let Some(bill) = &mut self.bill
            && let Some(saved) = self.sections.get::<Column<'_, T>>(&key)
        {
            saved.bill(bill, id);
        }
        let parts = self.placement.parts.get(&id).map(Vec::as_slice);
        self.section(key, |world, names, saved: Column<'_, T>| world.load_column(names, id, saved, parts));
    }

    fn resource(&mut self, id: usize) {
        let key = List::Resource.key(self.world.catalog.resources[id].stable_name);
        self.section(key, |world, names, saved: Resource<'_, T>| {
            let cell = &mut *world.resources[id];
            *cell.unmarked() = saved.value;
            for user in
                names.of(Subject::Resource(id)).iter().filter(|it| saved.seen_by.iter().any(|by| *by == it.name))
            {
                if let Slot::Seen { version, .. } = &mut *world.schedules[user.schedule].slots[user.position] {
                    *version = cell.version();
                }
            }
            Ok(())
        });
    }

    fn event(&mut self, id: usize) {
        let key = List::Event.key(self.world.catalog.events[id].stable_name);
        self.section(key, |world, names, saved: Unread<'_, T>| {
            saved.load(Some(&mut world.events[id]), names.of(Subject::Event(id)), |event| event)
        });
    }

    fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let key = List::Relation.key(self.world.catalog.relations[id].stable_name);
        if let Some(bill) = &mut self.bill
            && let Some(saved) = self.sections.get::<record::Relation<'_, T>>(&key)
        {
            bill.edges(self.world, id, saved.edges.iter().map(|&(source, target, _)| (source, target)));
        }
        self.section(key, |world, names, saved: record::Relation<'_, T>| {
            let ends = saved.edges.iter().map(|&(source, target, _)| (source, target));
            check_edges::<T>(&world.edges::<T>(id).graph, |_, _| true, ends, |entity| world.entities.contains(entity))?;
            saved.edges.into_iter().for_each(|(source, target, payload)| world.link(id, source, target, payload));
            let (added, removed) = (world.catalog.marker(id, Side::Source), world.catalog.marker(id, Side::Target));
            saved.added.load(world.storage.log_mut(added), names.of(Subject::Log(added)), |edge| edge)?;
            saved.removed.load(world.storage.log_mut(removed), names.of(Subject::Log(removed)), |edge| edge)
        });
    }

    fn local(&mut self, at: LocalSlot) {
        self.section(List::Local.key(self.placement.names.local(at)), |world, _, saved: T| {
            *world.local_mut(at) = Some(Erased::new(Unshared::new(saved)));
            Ok(())
        });
    }
}

impl WorldState {
    fn load_tick(&mut self, tick: u64) -> Result<(), String> {
        ensure!(tick <= MAX_COUNT, "{tick} is more than any world can reach");
        self.tick = tick;
        self.advance_stamps();
        Ok(())
    }
}

impl<V> Unread<'_, V> {
    /// Fills a new stream, if the world has one. A reader that the save does not name has read everything.
    pub(super) fn load<E: 'static>(
        self,
        stream: Option<&mut ErasedStream>,
        readers: &[Named],
        convert: impl Fn(V) -> E,
    ) -> Result<(), String> {
        let most = self.readers.iter().map(|&(_, behind)| behind).max().unwrap_or(0);
        ensure!(most <= MAX_COUNT, "a reader is {most} items behind, which is more than any stream can have");
        ensure!(self.items.len() as u64 <= most, "it has {} items, but its readers need {most}", self.items.len());
        ensure!(self.items.iter().zip(0..).all(|(item, number)| item.0 == number), "its items are not numbered from 0");
        let behind = |reader: &Named| self.readers.iter().find(|it| it.0 == reader.name).map_or(0, |it| it.1);
        if let Some(stream) = stream {
            let readers = readers.iter().map(|reader| (reader.position, behind(reader)));
            stream.get_mut::<Stream<E>>().fill(most, self.items.into_iter().map(|it| convert(it.1)), readers);
        }
        Ok(())
    }
}
