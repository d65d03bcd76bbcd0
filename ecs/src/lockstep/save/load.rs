//! Builds a world from the sections of a save. Nothing from outside reaches unsafe code unchecked.

use super::codecs::Listing;
use super::placement::Placement;
use super::sections::{self, Decoded};
use super::succession::succeed;
use super::{ENTITIES, GROUPS, PADDING, Persist, TICK, VACANT};
use crate::Relation;
use crate::lockstep::LoadError;
use crate::lockstep::budget::{Account, Bill};
use crate::lockstep::document::List;
use crate::lockstep::edges::check_edges;
use crate::lockstep::error::ensure;
use crate::lockstep::names::{Named, Names, Subject};
use crate::lockstep::record::{self, Column, Entities, Resource, Unread, Vacant};
use crate::lockstep::unique::{check_lists, check_systems};
use crate::relation::Side;
use crate::storage::Storable;
use crate::stream::AnyStream;
use crate::system::Slot;
use crate::world::{Core, Lends, LocalSlot, Locals, Visitor};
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
    let (core, unknown) = build::<W, D, R>(deserializer, Core::of(world).replication.allowance, on_unknown)?;
    // SAFETY: `build` made a core of a `W`.
    unsafe { succeed(world, core) };
    Ok(unknown)
}

pub(super) fn build<'de, W: Persist, D: Deserializer<'de>, R>(
    deserializer: D,
    allowance: u64,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<(Core, R), LoadError> {
    check_lists::<W>();
    check_systems::<W>();
    let mut core = Core::new(W::CATALOG, W::PLANS, true);
    let (mut sections, placement, unknown) = sections::read(deserializer, &core, Listing::of::<W>, on_unknown)?;
    let locals = core.locals.clone();
    let mut bill = sections.get::<Entities<'_>>(ENTITIES).map(Entities::bill).unwrap_or_default();
    bill.bytes += sections.get::<Vec<u8>>(PADDING).map_or(0, Vec::len) as u64;
    let visit = |core: &mut Core, sections: &mut Decoded, bill: Option<&mut Bill>| {
        let mut loader = Loader { core, placement: &placement, sections, bill, result: Ok(()) };
        // SAFETY: the core was made for a `W`.
        unsafe { W::visit(&mut loader, &mut Locals(locals.iter())) };
        loader.result
    };
    visit(&mut core, &mut sections, Some(&mut bill))?;
    Account::default().check(&core, &bill, allowance).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;
    sections.install(TICK, |tick| core.load_tick(tick))?;
    sections.install(ENTITIES, |entities| core.load_entities(&entities))?;
    visit(&mut core, &mut sections, None)?;
    sections.0.entry(VACANT.into()).or_insert_with(|| Box::new(Vacant::default()));
    sections.install(VACANT, |vacant| core.load_vacant(&vacant))?;
    sections.install(GROUPS, |groups: Vec<_>| core.load_groups(&groups))?;
    Ok((core, unknown))
}

/// Moves the sections into a new world. A type without one keeps its first state.
pub struct Loader<'a> {
    core: &'a mut Core,
    placement: &'a Placement,
    sections: &'a mut Decoded,
    /// With this, it only adds up the memory that the sections ask for.
    bill: Option<&'a mut Bill>,
    result: Result<(), LoadError>,
}

impl Loader<'_> {
    fn section<S: Any>(&mut self, key: String, action: impl FnOnce(&mut Core, &Names, S) -> Result<(), String>) {
        if self.result.is_ok() && self.bill.is_none() {
            self.result = self.sections.install(&key, |section| action(self.core, &self.placement.names, section));
        }
    }
}

impl<T> Lends<T> for Loader<'_> {}

impl<T: Storable> Visitor<T> for Loader<'_> {
    unsafe fn component(&mut self, id: usize) {
        let key = List::Component.key(self.core.catalog.components[id].stable_name);
        if let Some(bill) = &mut self.bill
            && let Some(saved) = self.sections.get::<Column<'_, T>>(&key)
        {
            saved.bill(bill, id);
        }
        let parts = self.placement.parts.get(&id).map(Vec::as_slice);
        // SAFETY: same contract, and each column is visited once.
        self.section(key, |core, names, saved: Column<'_, T>| unsafe { core.load_column(names, id, saved, parts) });
    }

    unsafe fn resource(&mut self, id: usize) {
        let key = List::Resource.key(self.core.catalog.resources[id].stable_name);
        self.section(key, |core, names, saved: Resource<'_, T>| {
            let cell = core.resources[id].get_mut();
            // SAFETY: same contract.
            unsafe { *cell.value::<T>() = saved.value };
            for user in
                names.of(Subject::Resource(id)).iter().filter(|it| saved.seen_by.iter().any(|by| *by == it.name))
            {
                if let Slot::Seen { version, .. } = core.schedules[user.schedule].slots[user.position].get_mut() {
                    *version = cell.version();
                }
            }
            Ok(())
        });
    }

    unsafe fn event(&mut self, id: usize) {
        let key = List::Event.key(self.core.catalog.events[id].stable_name);
        // SAFETY: same contract.
        self.section(key, |core, names, saved: Unread<'_, T>| unsafe {
            saved.load(Some(&mut *core.events[id]), names.of(Subject::Event(id)), |event| event)
        });
    }

    unsafe fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let key = List::Relation.key(self.core.catalog.relations[id].stable_name);
        if let Some(bill) = &mut self.bill
            && let Some(saved) = self.sections.get::<record::Relation<'_, T>>(&key)
        {
            bill.edges(self.core, id, saved.edges.iter().map(|&(source, target, _)| (source, target)));
        }
        // SAFETY: same contract. The edges are checked before they are linked, and the logs hold these items.
        self.section(key, |core, names, saved: record::Relation<'_, T>| unsafe {
            let ends = saved.edges.iter().map(|&(source, target, _)| (source, target));
            check_edges::<T>(&core.edges::<T>(id).graph, |_, _| true, ends, |entity| core.entities.contains(entity))?;
            saved.edges.into_iter().for_each(|(source, target, payload)| core.link(id, source, target, payload));
            let (added, removed) = (core.catalog.marker(id, Side::Source), core.catalog.marker(id, Side::Target));
            let columns = &mut core.storage.columns;
            saved.added.load(columns[added].log.as_deref_mut(), names.of(Subject::Log(added)), |edge| edge)?;
            saved.removed.load(columns[removed].log.as_deref_mut(), names.of(Subject::Log(removed)), |edge| edge)
        });
    }

    unsafe fn local(&mut self, at: LocalSlot) {
        self.section(List::Local.key(self.placement.names.local(at)), |core, _, saved: T| {
            if let Slot::Local(Some(value)) = core.schedules[at.schedule].slots[at.slot].get_mut() {
                // SAFETY: same contract, and the core is borrowed mutably.
                unsafe { *value.cell::<T>().write() = saved };
            }
            Ok(())
        });
    }
}

impl Core {
    fn load_tick(&mut self, tick: u64) -> Result<(), String> {
        ensure!(tick <= MAX_COUNT, "{tick} is more than any world can reach");
        self.tick = tick;
        for &id in &self.stamped {
            self.storage.columns[id].tracker.ledger.iter_mut().for_each(|ledger| ledger.get_mut().tick = tick);
        }
        Ok(())
    }
}

impl<V> Unread<'_, V> {
    /// Fills a new stream, if the world has one. A reader that the save does not name has read everything.
    ///
    /// # Safety
    /// The stream holds `E`.
    pub(super) unsafe fn load<E>(
        self,
        stream: Option<&mut (dyn AnyStream + 'static)>,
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
            // SAFETY: same contract.
            unsafe { stream.typed_mut::<E>() }.fill(most, self.items.into_iter().map(|it| convert(it.1)), readers);
        }
        Ok(())
    }
}
