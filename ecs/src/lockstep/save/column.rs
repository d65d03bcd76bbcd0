//! One component to and from a save: its values, versions, pending changes and unread removals.

use crate::bits::ones;
use crate::change::Shadow;
use crate::lockstep::digest::Scratch;
use crate::lockstep::error::ensure;
use crate::lockstep::names::{Names, Subject};
use crate::lockstep::record::{Column, History, Last, Observer};
use crate::lockstep::state::State;
use crate::storage::ColumnView;
use crate::world::Core;
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;

impl<'a> State<'a> {
    /// `None` if the component has left no trace.
    ///
    /// # Safety
    /// Column `id` holds `T`.
    pub(super) unsafe fn column<T: Serialize>(self, id: usize) -> Option<Column<'a, &'a T>> {
        let (view, mut scratch) = (self.core.storage.view(id), Scratch::default());
        // SAFETY: same contract, the values are present, and no system is running.
        let (values, removed): (Vec<(u32, &T)>, _) = unsafe {
            let values = view.column.present.indices().map(|index| (index as u32, &*view.locate::<T>(index)));
            (values.collect(), self.removals::<T>(id))
        };
        let history = self.history(id);
        if values.is_empty() && removed.readers.is_empty() && history.versions.is_empty() && history.stamps.is_empty() {
            return None;
        }
        let observers = self.names.of(Subject::Changes(id)).iter().map(|observer| {
            let words = self.pending(id, observer.position);
            let pending: Vec<u32> =
                words.flat_map(|(block, word)| ones(word).map(move |bit| (block * 64 + bit) as u32)).collect();
            let seen = values.iter().filter_map(|&(index, value)| {
                // SAFETY: same contract.
                let seen = unsafe { self.seen::<T>(id, observer.position, index as usize) }?;
                let implied = pending.binary_search(&index).is_err() && scratch.digest(seen) == scratch.digest(value);
                (!implied).then_some((index, seen))
            });
            Observer { system: observer.name.as_str().into(), seen: seen.collect(), pending }
        });
        Some(Column { observers: observers.collect(), values, history, removed })
    }
}

/// Records the present value of each index that passes `implied`.
///
/// # Safety
/// The shadow is of this column, and no system is running.
unsafe fn copy_present(view: ColumnView<'_>, shadow: &mut Shadow, implied: impl Fn(usize) -> bool) {
    for index in view.column.present.indices().filter(|&index| implied(index)) {
        // SAFETY: same contract, and the value is present.
        unsafe { shadow.record(index, view.locate_bytes(index)) };
    }
}

/// # Safety
/// The column holds `T`, and nothing else uses its world.
unsafe fn load_observer<T>(
    view: ColumnView<'_>,
    position: usize,
    saved: Option<&Observer<'_, T>>,
) -> Result<(), String> {
    // SAFETY: same contract.
    let (observer, present) = (unsafe { view.column.tracker.observers[position].write() }, &view.column.present);
    let Some(Observer { system, pending, seen }) = saved else {
        observer.bits.set_to(present);
        return Ok(());
    };
    for &index in pending.iter().chain(seen.iter().map(|(index, _)| index)) {
        ensure!(present.has(index as usize), "`{system}` refers to index {index}, which has no value");
    }
    pending.iter().for_each(|&index| observer.bits.insert(index as usize));
    if let Some(shadow) = &mut observer.shadow {
        // SAFETY: same contract.
        unsafe {
            copy_present(view, shadow, |index| !observer.bits.has(index));
            seen.iter().for_each(|(index, value)| shadow.record(*index as usize, core::ptr::from_ref(value).cast()));
        }
    }
    Ok(())
}

/// # Safety
/// Nothing else uses the column's world.
unsafe fn load_history(view: ColumnView<'_>, saved: &History, sources: Option<&[usize]>) -> Result<(), String> {
    let Some(ledger) = &view.column.tracker.ledger else { return Ok(()) };
    // SAFETY: same contract.
    let (ledger, tracking) = (unsafe { ledger.write() }, view.column.info.tracking);
    let (parts, saved_parts) = (ledger.parts(), saved.parts as usize);
    ensure!(saved_parts > 0 || saved.versions.is_empty() && saved.stamps.is_empty(), "its history has no parts");
    // A field that the save did not track takes the numbers of the whole value.
    let source = |part: usize| sources.map_or(if saved_parts == parts { part } else { 0 }, |sources| sources[part]);
    let convert = |numbers: &[u64], kept: bool| {
        let saved = if kept { numbers } else { &[] }.chunks(saved_parts.max(1));
        saved.flat_map(|saved| (0..parts).map(|part| saved.get(source(part)).map_or(0, |&it| it))).collect()
    };
    ledger.versions = convert(&saved.versions, tracking.versioned);
    ledger.stamps = convert(&saved.stamps, tracking.stamped);
    if tracking.versioned && saved.versions.is_empty() {
        ledger.versions.resize(view.column.present.blocks() * 64 * parts, 0);
        view.column.present.indices().for_each(|index| ledger.versions[index * parts..][..parts].fill(1));
    }
    if let Some(shadow) = &mut ledger.shadow {
        // SAFETY: same contract.
        unsafe { copy_present(view, shadow, |_| true) };
    }
    Ok(())
}

impl Core {
    /// # Safety
    /// Column `id` holds `T`, and is still empty.
    pub(super) unsafe fn load_column<T>(
        &mut self,
        names: &Names,
        id: usize,
        saved: Column<'_, T>,
        parts: Option<&[usize]>,
    ) -> Result<(), String> {
        let (site, mut previous) = (self.catalog.site(id), None);
        for (index, value) in saved.values {
            ensure!(previous < Some(index), "index {index} is repeated or out of order");
            ensure!(self.entities.alive.has(index as usize), "index {index} has a value, but no living entity");
            previous = Some(index);
            // SAFETY: same contract; as the indices ascend, this one has no value yet.
            unsafe { self.storage.put(site, self.entities.at(index as usize), value) };
        }
        // SAFETY: same contract, and `&mut self` excludes other users. The log of a component holds these pairs.
        unsafe {
            let view = self.storage.view(id);
            load_history(view, &saved.history, parts)?;
            for observer in names.of(Subject::Changes(id)) {
                load_observer(view, observer.position, saved.observers.iter().find(|it| it.system == observer.name))?;
            }
            let log = self.storage.columns[id].log.as_deref_mut();
            saved.removed.load(log, names.of(Subject::Log(id)), |(entity, last)| match last {
                Last::Gone => (entity, None),
                Last::Value(value) => (entity, Some(value)),
            })
        }
    }
}
