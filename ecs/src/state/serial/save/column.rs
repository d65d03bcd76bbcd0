//! One component to and from a save: its values, versions, pending changes and unread removals.

use crate::base::bits::ones;
use crate::change::{ChangeSubscriber, Values, VersionTable};
use crate::component::{Component, ComponentInfo, Tracking, ValueRef};
use crate::state::serial::canonical::Canonical;
use crate::state::serial::digest::Scratch;
use crate::state::serial::error::ensure;
use crate::state::serial::names::{Names, Subject};
use crate::state::serial::record::{Column, History, Last, Observer};
use crate::store::WorldState;
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;

impl<'a> Canonical<'a> {
    /// `None` if the component has left no trace. If it is split, `joined` must have its values.
    pub(super) fn column<T: Component + Serialize>(self, id: usize, joined: &'a [T]) -> Option<Column<'a, &'a T>> {
        let (column, mut scratch, mut joined) = (self.world.storage.column::<T>(id), Scratch::default(), joined.iter());
        let entry = |index| Some((index as u32, if T::__SPLIT.is_some() { joined.next() } else { column.get(index) }?));
        let values: Vec<_> = column.view().present().indices().filter_map(entry).collect();
        let removed = self.removals::<T>(id);
        let history = self.history(id);
        if values.is_empty() && removed.readers.is_empty() && history.versions.is_empty() && history.stamps.is_empty() {
            return None;
        }
        let observers = self.names.of(Subject::Changes(id)).iter().map(|subscriber| {
            let words = self.pending(id, subscriber.position);
            let pending: Vec<u32> =
                words.flat_map(|(block, word)| ones(word).map(move |bit| (block * 64 + bit) as u32)).collect();
            let seen = values.iter().filter_map(|&(index, value)| {
                let seen = self.seen::<T>(id, subscriber.position, index as usize)?;
                let implied = pending.binary_search(&index).is_err() && scratch.digest(seen) == scratch.digest(value);
                (!implied).then_some((index, seen))
            });
            Observer { system: subscriber.name.as_str().into(), seen: seen.collect(), pending }
        });
        Some(Column { observers: observers.collect(), values, history, removed })
    }
}

fn load_subscriber<'a, T: 'static>(
    subscriber: &mut ChangeSubscriber,
    values: impl Values<'a>,
    info: &'static ComponentInfo,
    saved: Option<&Observer<'_, T>>,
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
        seen.iter().for_each(|(index, value)| previous.record(*index as usize, ValueRef::new(value, &info.value)));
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
    pub(super) fn load_column<T: Component>(
        &mut self,
        names: &Names,
        id: usize,
        saved: Column<'_, T>,
        parts: Option<&[usize]>,
    ) -> Result<(), String> {
        let (mut column, mut previous) = (self.storage.column_mut(id), None);
        for (index, value) in saved.values {
            ensure!(previous < Some(index), "index {index} is repeated or out of order");
            ensure!(self.entities.alive.has(index as usize), "index {index} has a value, but no living entity");
            previous = Some(index);
            column.insert(self.entities.at(index as usize), value);
        }
        let (info, (tracker, values)) = (&self.catalog.components[id], self.storage.tracker_mut(id));
        // The save says what is pending.
        tracker.unmark_all();
        if let Some(table) = &mut tracker.versions {
            load_history(table, values, info.tracking, &saved.history, parts)?;
        }
        for named in names.of(Subject::Changes(id)) {
            let saved = saved.observers.iter().find(|it| it.system == named.name);
            load_subscriber(&mut tracker.subscribers[named.position], values, info, saved)?;
        }
        let log = self.storage.log_mut(id);
        saved.removed.load(log, names.of(Subject::Log(id)), |(entity, last)| match last {
            Last::Gone => (entity, None),
            Last::Value(value) => (entity, Some(value)),
        })
    }
}
