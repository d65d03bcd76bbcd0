//! A world's state without its accidents: marks that are not handed out yet, stale bits, what only
//! views need, and the absolute numbers of streams and resources.

use super::names::{Names, Subject};
use super::record::{Group, History, Last, Name, Relation, Resource, Unread, Vacant};
use crate::Entity;
use crate::bits::ones;
use crate::change::Watch;
use crate::entity::Allocator;
use crate::relation::Side;
use crate::storage::ColumnView;
use crate::stream::AnyStream;
use crate::system::Slot;
use crate::world::{Core, LocalSlot};
use alloc::vec::Vec;

/// A world in which no system is running, since it is borrowed.
///
/// Each unsafe method requires that the id or slot holds a `T`.
#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub(super) core: &'a Core,
    pub(super) names: &'a Names,
}

/// The stable names of some components, in alphabetical order.
pub(super) fn sorted_names(core: &Core, ids: &[usize]) -> Vec<Name<'static>> {
    let mut names: Vec<Name<'_>> = ids.iter().map(|&id| core.catalog.components[id].stable_name.into()).collect();
    names.sort_unstable();
    names
}

impl<'a> State<'a> {
    pub(super) fn allocator(self) -> &'a Allocator {
        // SAFETY: no system is running.
        unsafe { self.core.entities.allocator.read() }
    }

    /// `None` if no entity has left anything behind.
    pub(super) fn vacant(self) -> Option<Vacant> {
        let packed = self.core.entities.packed_from(self.allocator().used_blocks());
        let runs = packed
            .runs(0)
            .map(|(blocks, all)| (blocks.len() as u32, all[..if all == [all[0]; 64] { 1 } else { 64 }].to_vec()));
        Some(Vacant { version_floor: self.core.version_floor, runs: runs.collect() })
            .filter(|it| it.version_floor > 0 || !it.runs.is_empty())
    }

    pub(super) fn groups(self) -> Vec<Group<'a>> {
        let shuffled = self.core.storage.groups.iter().filter(|group| !group.owners.is_sorted());
        let mut groups: Vec<_> = shuffled
            .map(|group| Group {
                members: sorted_names(self.core, group.columns),
                rows: group.owners.iter().map(|owner| owner.index()).collect(),
            })
            .collect();
        groups.sort_unstable_by(|a, b| a.members.cmp(&b.members));
        groups
    }

    /// The non-zero words of the set that an observer would see if its system ran now.
    pub(super) fn pending(self, id: usize, position: usize) -> impl Iterator<Item = (usize, u64)> + 'a {
        let view = self.core.storage.view(id);
        let tracker = &view.column.tracker;
        // SAFETY: no system is running.
        let observer = unsafe { tracker.observers[position].read() };
        // SAFETY: as above.
        let marks = unsafe { if observer.watch == Watch::Added { &tracker.added } else { &tracker.changed }.read() };
        let words = view.column.present.words().map(move |(block, present)| {
            let word = present & (observer.bits.word(block) | marks.word(block));
            let (Some(shadow), Watch::Changed(part)) = (&observer.shadow, observer.watch) else { return (block, word) };
            // SAFETY: the value is present.
            let differs = |index| unsafe { !shadow.matches(index, view.locate_bytes(index), part) };
            (block, ones(word).filter(|bit| differs(block * 64 + bit)).fold(0, |mask, bit| mask | 1 << bit))
        });
        words.filter(|&(_, word)| word != 0)
    }

    /// The copy that an observer compares the value at `index` with.
    pub(super) unsafe fn seen<T>(self, id: usize, position: usize, index: usize) -> Option<&'a T> {
        // SAFETY: no system is running, and a shadow holds values of its column.
        unsafe {
            let observer = self.core.storage.columns[id].tracker.observers[position].read();
            observer.shadow.as_ref()?.get(index).map(|copy| &*copy.cast())
        }
    }

    /// The versions and stamps as they will be once all marks are booked.
    pub(super) fn history(self, id: usize) -> History {
        let view: ColumnView<'_> = self.core.storage.view(id);
        let (tracker, tracking) = (&view.column.tracker, view.column.info.tracking);
        let Some(ledger) = &tracker.ledger else { return History::default() };
        // SAFETY: no system is running.
        let (ledger, marks) = unsafe { (ledger.read(), tracker.changed.read()) };
        let (parts, mut versions, mut stamps) = (ledger.parts(), ledger.versions.clone(), ledger.stamps.clone());
        let len = view.column.present.blocks() * 64 * parts;
        for (numbers, kept) in [(&mut versions, tracking.versioned), (&mut stamps, tracking.stamped)] {
            numbers.resize(if kept { len.max(numbers.len()) } else { 0 }, 0);
        }
        for index in marks.indices().filter(|&index| view.column.present.has(index)) {
            for part in 0..parts {
                // SAFETY: the value is present.
                let (version, stamp) = unsafe { ledger.read(view, marks, index, part) };
                for (numbers, number) in [(&mut versions, version), (&mut stamps, stamp)] {
                    if let Some(place) = numbers.get_mut(index * parts + part) {
                        *place = number;
                    }
                }
            }
        }
        for numbers in [&mut versions, &mut stamps] {
            numbers.truncate(numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1));
        }
        History { parts: parts as u32, versions, stamps }
    }

    /// # Safety
    /// The stream is that of `subject`, and holds `E`.
    unsafe fn unread<E: 'a, V>(
        self,
        subject: Subject,
        stream: Option<&'a (dyn AnyStream + 'static)>,
        item: impl Fn(&'a E) -> V,
    ) -> Unread<'a, V> {
        let Some(stream) = stream else { return Unread::default() };
        // SAFETY: same contract, and no system is running.
        let (stream, queue) = unsafe { (stream.typed::<E>(), stream.typed::<E>().queue.read()) };
        let readers = self.names.of(subject).iter().map(|reader| {
            // SAFETY: no system is running.
            (reader.name.as_str().into(), queue.end() - unsafe { stream.cursors[reader.position].read() }.next)
        });
        let readers: Vec<_> = readers.filter(|&(_, behind)| behind > 0).collect();
        let needed = readers.iter().map(|&(_, behind)| behind).max().unwrap_or(0).min(queue.items.len() as u64);
        Unread {
            readers,
            items: (0..).zip(queue.items.range(queue.items.len() - needed as usize..).map(item)).collect(),
        }
    }

    /// # Safety
    /// The log of the column holds `E`.
    unsafe fn log<E: 'a, V>(self, id: usize, item: impl Fn(&'a E) -> V) -> Unread<'a, V> {
        // SAFETY: same contract.
        unsafe { self.unread(Subject::Log(id), self.core.storage.columns[id].log.as_deref(), item) }
    }

    pub(super) unsafe fn removals<T: 'a>(self, id: usize) -> Unread<'a, (Entity, Last<&'a T>)> {
        // SAFETY: the log of a component holds these pairs.
        unsafe {
            self.log(id, |(entity, last): &(Entity, Option<T>)| {
                (*entity, last.as_ref().map_or(Last::Gone, Last::Value))
            })
        }
    }

    pub(super) unsafe fn events<T: 'a>(self, id: usize) -> Unread<'a, &'a T> {
        // SAFETY: same contract.
        unsafe { self.unread(Subject::Event(id), Some(&*self.core.events[id]), |event| event) }
    }

    pub(super) unsafe fn relation<T: 'a>(self, id: usize) -> Relation<'a, &'a T> {
        let marker = |side| self.core.catalog.marker(id, side);
        // SAFETY: same contract; the logs of the markers hold these items.
        unsafe {
            let edges = self.core.edges::<T>(id);
            let edge = |at: usize| (edges.graph.edges[at].source, edges.graph.edges[at].target, edges.payload(at));
            Relation {
                edges: edges.by_age().into_iter().map(edge).collect(),
                added: self.log(marker(Side::Source), |&ends: &(Entity, Entity)| ends),
                removed: self.log(marker(Side::Target), |it: &(Entity, Entity, T)| (it.0, it.1, &it.2)),
            }
        }
    }

    pub(super) unsafe fn resource<T>(self, id: usize) -> Resource<'a, &'a T> {
        // SAFETY: same contract, and no system is running.
        unsafe {
            let cell = self.core.resources[id].read();
            let seen = self.names.of(Subject::Resource(id)).iter().filter(|user| {
                let slot = self.core.schedules[user.schedule].slots[user.position].read();
                matches!(slot, Slot::Seen { version, .. } if *version == cell.version())
            });
            Resource { value: &*cell.value::<T>(), seen_by: seen.map(|user| user.name.as_str().into()).collect() }
        }
    }

    pub(super) unsafe fn local<T: Sync>(self, at: LocalSlot) -> &'a T {
        // SAFETY: same contract, and no system is running.
        unsafe {
            let Slot::Local(Some(value)) = self.core.schedules[at.schedule].slots[at.slot].read() else {
                unreachable!("the slot of a `Local`")
            };
            value.cell::<T>().read()
        }
    }
}
