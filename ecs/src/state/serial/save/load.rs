//! Builds a world from the sections of a save.

use super::placement::Placement;
use super::sections::{self, ANOTHER_TYPE, Decoded, typed};
use super::types::{Kind, LoadRelation, Section, Types};
use super::view_migration::take_over;
use super::{ENTITIES, GROUPS, PADDING, PARTITION, Persist, TICK, VACANT};
use crate::entity::Entity;
use crate::relation::Side;
use crate::state::serial::LoadError;
use crate::state::serial::budget::{Account, Bill};
use crate::state::serial::error::ensure;
use crate::state::serial::names::{Named, Names, Subject};
use crate::state::serial::pool::Pool;
use crate::state::serial::record::{Column, Entities, Name, Relation, Unread, Vacant};
use crate::state::serial::unique::{check_lists, check_systems};
use crate::state::serial::value::Hole;
use crate::store::{Slot, Store, WorldState};
use crate::stream::{ErasedStream, Stream};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use serde::de::Deserializer;

/// The highest tick or count of missed items, which leaves room to count on for ever.
const MAX_COUNT: u64 = 1 << 62;

/// Replaces a world with a save, if `on_unknown` accepts the keys of the unknown sections.
pub(crate) fn load<'de, W: Persist, D: Deserializer<'de>, R>(
    world: &mut W,
    deserializer: D,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<R, LoadError> {
    let (loaded, types, unknown) = build(deserializer, WorldState::of(world).settings.load_allowance, on_unknown)?;
    take_over(Store::of_mut(world), loaded, &types);
    Ok(unknown)
}

pub(super) fn build<'de, W: Persist, D: Deserializer<'de>, R>(
    deserializer: D,
    allowance: Option<u64>,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<(Store<W>, Types, R), LoadError> {
    check_lists::<W>();
    check_systems::<W>();
    let mut store = Store::<W>::default();
    let world = store.state_mut();
    let types = Types::of::<W>(world);
    let (sections, placement, unknown) = sections::read(deserializer, world, W::PLANS, &types, on_unknown)?;
    world.fill(sections, &placement, &types, allowance)?;
    Ok((store, types, unknown))
}

impl WorldState {
    /// Moves the sections into a new world. A type without one keeps its first state.
    fn fill(
        &mut self,
        mut sections: Decoded,
        placement: &Placement,
        types: &Types,
        allowance: Option<u64>,
    ) -> Result<(), LoadError> {
        let kinds: Vec<_> = types.0.iter().map(|&(kind, _)| (kind, kind.key(self, &placement.names).1)).collect();
        let bill = self.bill(&sections, &kinds);
        Account::default().check(self, &bill, allowance).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;
        sections.install(TICK, |tick| self.load_tick(typed(tick)?))?;
        sections.install(PARTITION, |bounds| self.load_partition(typed(bounds)?))?;
        sections.install(ENTITIES, |entities| self.load_entities(&typed(entities)?))?;
        for (kind, key) in kinds {
            sections.install(&key, |section| self.load_section(kind, section, placement))?;
        }
        sections.0.entry(VACANT.into()).or_insert_with(|| Box::new(Vacant::default()));
        sections.install(VACANT, |vacant| self.load_vacant(&typed(vacant)?))?;
        sections.install(GROUPS, |groups| self.load_groups(&typed::<Vec<_>>(groups)?))
    }

    /// The memory that the sections ask for.
    fn bill(&self, sections: &Decoded, kinds: &[(Kind, String)]) -> Bill {
        let mut bill = sections.get::<Entities<'_>>(ENTITIES).map(Entities::bill).unwrap_or_default();
        bill.bytes += sections.get::<Vec<u8>>(PADDING).map_or(0, Vec::len) as u64;
        for (kind, key) in kinds {
            match *kind {
                Kind::Component(id, _) if let Some((saved, _)) = sections.get::<(Column<'_, Hole>, Pool)>(key) => {
                    saved.bill(&mut bill, id);
                }
                Kind::Relation(id, _) if let Some((saved, _)) = sections.get::<(Relation<'_, Hole>, Pool)>(key) => {
                    bill.edges(self, id, saved.edges.iter().map(|&(source, target, _)| (source, target)));
                }
                _ => {}
            }
        }
        bill
    }

    fn load_section(&mut self, kind: Kind, section: Section, placement: &Placement) -> Result<(), String> {
        let names = &placement.names;
        match kind {
            Kind::Component(id, insert_split) => {
                let parts = placement.parts.get(&id).map(Vec::as_slice);
                self.load_column(names, id, insert_split, typed(section)?, parts)?;
            }
            Kind::Resource(id, store) => {
                let seen_by = store(section, &mut self.resources[id]).ok_or(ANOTHER_TYPE)?;
                self.load_seen_by(names, id, &seen_by);
            }
            Kind::Event(id, send) => {
                let (saved, mut pool): (Unread<'_, Hole>, Pool) = typed(section)?;
                let readers = names.of(Subject::Event(id));
                saved.load(Some(&mut self.events[id]), readers, |stream, event| send(stream, &mut pool, event))?;
            }
            Kind::Relation(id, of) => self.load_relation(names, id, of, typed(section)?)?,
            Kind::Local(at, _, wrap) => *self.local_mut(at) = Some(wrap(section).ok_or(ANOTHER_TYPE)?),
        }
        Ok(())
    }

    fn load_seen_by(&mut self, names: &Names, id: usize, seen_by: &[Name<'_>]) {
        for user in names.of(Subject::Resource(id)).iter().filter(|it| seen_by.iter().any(|by| *by == it.name)) {
            if let Slot::Seen { version, .. } = &mut *self.schedules[user.schedule].slots[user.position] {
                *version = self.resources[id].version();
            }
        }
    }

    fn load_relation(
        &mut self,
        names: &Names,
        id: usize,
        of: &dyn LoadRelation,
        (saved, mut pool): (Relation<'_, Hole>, Pool),
    ) -> Result<(), String> {
        of.link(self, id, &saved.edges, &mut pool)?;
        let (added, removed) = (self.catalog.marker(id, Side::Source), self.catalog.marker(id, Side::Target));
        saved.added.load(self.storage.log_mut(added), names.of(Subject::Log(added)), |log, ends| {
            log.get_mut::<Stream<(Entity, Entity)>>().push(ends);
        })?;
        let readers = names.of(Subject::Log(removed));
        saved.removed.load(self.storage.log_mut(removed), readers, |log, edge| of.log_removal(log, edge, &mut pool))
    }

    fn load_tick(&mut self, tick: u64) -> Result<(), String> {
        ensure!(tick <= MAX_COUNT, "{tick} is more than any world can reach");
        self.tick = tick;
        self.advance_stamps();
        Ok(())
    }
}

impl<V> Unread<'_, V> {
    /// Fills a new stream, if the world has one. A reader that the save does not name has read everything.
    pub(super) fn load(
        self,
        stream: Option<&mut ErasedStream>,
        readers: &[Named],
        mut push: impl FnMut(&mut ErasedStream, V),
    ) -> Result<(), String> {
        let most = self.readers.iter().map(|&(_, behind)| behind).max().unwrap_or(0);
        ensure!(most <= MAX_COUNT, "a reader is {most} items behind, which is more than any stream can have");
        ensure!(self.items.len() as u64 <= most, "it has {} items, but its readers need {most}", self.items.len());
        ensure!(self.items.iter().zip(0..).all(|(item, number)| item.0 == number), "its items are not numbered from 0");
        let behind = |reader: &Named| self.readers.iter().find(|it| it.0 == reader.name).map_or(0, |it| it.1);
        if let Some(stream) = stream {
            stream.saved_mut().skip(most - self.items.len() as u64);
            readers.iter().for_each(|reader| stream.saved_mut().seek(reader.position, most - behind(reader)));
            self.items.into_iter().for_each(|(_, item)| push(stream, item));
            stream.settle();
        }
        Ok(())
    }
}
