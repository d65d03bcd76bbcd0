//! One component to and from a save: its values, versions, pending changes and unread removals.

use super::types::InsertSplit;
use crate::base::bits::ones;
use crate::change::{ChangeSubscriber, PreviousValues, Values, VersionTable};
use crate::component::Tracking;
use crate::state::serial::canonical::Canonical;
use crate::state::serial::digest::Scratch;
use crate::state::serial::error::ensure;
use crate::state::serial::names::{Names, Subject};
use crate::state::serial::pool::Pool;
use crate::state::serial::record::{Column, History, Last, Observer};
use crate::state::serial::table::ShowComponent;
use crate::state::serial::value::{Filled, Hole, Value};
use crate::store::WorldState;
use alloc::string::String;
use alloc::vec::Vec;

impl<'a> Canonical<'a> {
    /// `None` if the component has left no trace.
    pub(super) fn column(self, id: usize, of: &'a dyn ShowComponent) -> Option<impl Value> {
        let (present, mut scratch) = (self.world.storage.view(id).present(), Scratch::default());
        let mut copies = Vec::new();
        let (removed, history) = (self.removals(id, &mut copies), self.history(id));
        let has_history = !history.versions.is_empty() || !history.stamps.is_empty();
        if present.first().is_none() && removed.readers.is_empty() && !has_history {
            return None;
        }
        let observers = self.names.of(Subject::Changes(id)).iter().map(|subscriber| {
            let words = self.pending(id, subscriber.position);
            let pending: Vec<u32> =
                words.flat_map(|(block, word)| ones(word).map(move |bit| (block * 64 + bit) as u32)).collect();
            let seen = present.indices().filter_map(|index| {
                let seen = self.seen(id, subscriber.position, index)?;
                let stored = Filled(Hole::at(0), |_, _, out| of.write(self.world, id, index, out));
                let implied = pending.binary_search(&(index as u32)).is_err()
                    && scratch.digest(&of.copy(seen)) == scratch.digest(&stored);
                (!implied).then(|| (index as u32, Hole::of(seen, &mut copies)))
            });
            Observer { system: subscriber.name.as_str().into(), seen: seen.collect(), pending }
        });
        let observers = observers.collect();
        // The holes after those of the copies are the stored values, which are read from the column.
        let values = present.indices().zip(copies.len()..).map(|(index, at)| (index as u32, Hole::at(at))).collect();
        Some(Filled(Column { values, history, observers, removed }, move |column, hole, out| {
            match hole.position().checked_sub(copies.len()) {
                Some(at) => of.write(self.world, id, column.values[at].0 as usize, out),
                None => of.write_value(copies[hole.position()], out),
            }
        }))
    }
}

fn load_subscriber<'a>(
    subscriber: &mut ChangeSubscriber,
    values: impl Values<'a>,
    saved: Option<&Observer<'_, Hole>>,
    mut record: impl FnMut(&mut PreviousValues, usize, Hole),
) -> Result<(), String> {
    let present = values.present();
    let Some(Observer { system, pending, seen }) = saved else {
        subscriber.pending.set_to(present);
        return Ok(());
    };
    for &index in pending.iter().chain(seen.iter().map(|(index, _)| index)) {
        ensure!(present.has(index as usize), "`{system}` refers to index {index}, which has no value");
    }
    pending.iter().for_each(|&index| subscriber.pending.insert(index as usize));
    if let Some(previous) = &mut subscriber.previous {
        previous.record_all(values, present.indices().filter(|&index| !subscriber.pending.has(index)));
        seen.iter().for_each(|&(index, hole)| record(previous, index as usize, hole));
    }
    Ok(())
}

fn load_history<'a>(
    table: &mut VersionTable,
    values: impl Values<'a>,
    tracking: Tracking,
    saved: &History,
    sources: Option<&[usize]>,
) -> Result<(), String> {
    let (parts, saved_parts) = (table.parts(), saved.parts as usize);
    ensure!(saved_parts > 0 || saved.versions.is_empty() && saved.stamps.is_empty(), "its history has no parts");
    // A field that the save did not track takes the numbers of the whole value.
    let source = |part: usize| sources.map_or(if saved_parts == parts { part } else { 0 }, |sources| sources[part]);
    let convert = |numbers: &[u64], kept: bool| {
        let saved = if kept { numbers } else { &[] }.chunks(saved_parts.max(1));
        saved.flat_map(|saved| (0..parts).map(|part| saved.get(source(part)).map_or(0, |&it| it))).collect()
    };
    table.versions = convert(&saved.versions, tracking.versioned);
    table.stamps = convert(&saved.stamps, tracking.stamped);
    if tracking.versioned && saved.versions.is_empty() {
        table.versions.resize(values.present().blocks() * 64 * parts, 0);
        values.present().indices().for_each(|index| table.versions[index * parts..][..parts].fill(1));
    }
    table.previous.iter_mut().for_each(|previous| previous.record_all(values, values.present().indices()));
    Ok(())
}

impl WorldState {
    pub(super) fn load_column(
        &mut self,
        names: &Names,
        id: usize,
        insert_split: Option<InsertSplit>,
        (saved, mut pool): (Column<'_, Hole>, Pool),
        parts: Option<&[usize]>,
    ) -> Result<(), String> {
        let mut previous = None;
        for (index, value) in saved.values {
            ensure!(previous < Some(index), "index {index} is repeated or out of order");
            ensure!(self.entities.alive.has(index as usize), "index {index} has a value, but no living entity");
            previous = Some(index);
            let entity = self.entities.at(index as usize);
            match insert_split {
                Some(insert) => insert(self, id, entity, &mut pool, value),
                None => self.storage.insert_from(id, entity, pool.values(), value.position()),
            }
        }
        let (info, (tracker, values)) = (&self.catalog.components[id], self.storage.tracker_mut(id));
        // The save says what is pending.
        tracker.unmark_all();
        if let Some(table) = &mut tracker.versions {
            load_history(table, values, info.tracking, &saved.history, parts)?;
        }
        for named in names.of(Subject::Changes(id)) {
            let saved = saved.observers.iter().find(|it| it.system == named.name);
            load_subscriber(&mut tracker.subscribers[named.position], values, saved, |copies, index, hole| {
                copies.record(index, pool.values().get(hole.position(), &info.value));
            })?;
        }
        let log = self.storage.log_mut(id);
        saved.removed.load(log, names.of(Subject::Log(id)), |log, (entity, last)| {
            let last = if let Last::Value(last) = last { Some((pool.values(), last.position())) } else { None };
            log.saved().removals().push(log, entity, last);
        })
    }
}
