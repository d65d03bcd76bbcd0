//! A world's state without its accidents: marks that are not handed out yet, stale bits, what only
//! views need, and the absolute numbers of streams and resources.

use super::names::{Names, Subject};
use super::record::{Group, History, Last, Name, Relation, Unread, Vacant};
use super::table::{Edge, ShowRelation, queued};
use super::value::{Hole, Value, Values};
use crate::base::cell::Erased;
use crate::change::Watch;
use crate::component::ValueRef;
use crate::entity::{Allocator, Entity};
use crate::relation::Side;
use crate::schedule::Scheduled;
use crate::store::{Slot, Store, StreamId, WorldState};
use crate::stream::ErasedStream;
use alloc::vec::Vec;

/// A world, read as checksums and saves need it. A method that is given a type's functions and an id
/// panics unless they agree.
#[derive(Clone, Copy)]
pub(super) struct Canonical<'a> {
    pub(super) world: &'a WorldState,
    pub(super) names: &'a Names,
}

/// The stable names of some components, in alphabetical order.
pub(super) fn sorted_names(world: &WorldState, ids: &[usize]) -> Vec<Name<'static>> {
    let mut names: Vec<Name<'_>> = ids.iter().map(|&id| world.catalog.components[id].stable_name.into()).collect();
    names.sort_unstable();
    names
}

impl<'a> Canonical<'a> {
    pub(super) fn of<W: Scheduled>(store: &'a Store<W>) -> Self {
        let world = store.state();
        world.storage.settle();
        Self { world, names: world.names.call_once(|| Erased::new(Names::new(world, W::PLANS, false))).get() }
    }

    pub(super) fn allocator(self) -> &'a Allocator {
        &self.world.entities.allocator
    }

    /// `None` if no entity has left anything behind.
    pub(super) fn vacant(self) -> Option<Vacant> {
        let packed = self.world.entities.packed_from(self.allocator().used_blocks());
        let runs = packed
            .runs(0)
            .map(|(blocks, all)| (blocks.len() as u32, all[..if all == [all[0]; 64] { 1 } else { 64 }].to_vec()));
        Some(Vacant { version_floor: self.world.version_floor, runs: runs.collect() })
            .filter(|it| it.version_floor > 0 || !it.runs.is_empty())
    }

    pub(super) fn groups(self) -> Vec<Group<'a>> {
        let shuffled = self.world.storage.groups().iter().filter(|group| !group.owners().is_sorted());
        let mut groups: Vec<_> = shuffled
            .map(|group| Group {
                members: sorted_names(self.world, group.columns()),
                rows: group.owners().iter().map(|owner| owner.index()).collect(),
            })
            .collect();
        groups.sort_unstable_by(|a, b| a.members.cmp(&b.members));
        groups
    }

    /// The non-zero words of the set that a subscriber would see if its system ran now.
    pub(super) fn pending(self, id: usize, position: usize) -> impl Iterator<Item = (usize, u64)> + 'a {
        let view = self.world.storage.view(id);
        let subscriber = &view.column().tracker().subscribers[position];
        let words = subscriber.pending.summarized().words().map(move |(block, pending)| {
            let word = pending & view.present().word(block);
            (block, word & !subscriber.unchanged(view.values(), block, word))
        });
        words.filter(|&(_, word)| word != 0)
    }

    /// The copy that a subscriber compares the value at `index` with.
    pub(super) fn seen(self, id: usize, position: usize, index: usize) -> Option<ValueRef<'a>> {
        self.world.storage.columns()[id].tracker().subscribers[position].previous.as_ref()?.get(index)
    }

    /// The versions and stamps as they will be once all marks are booked.
    pub(super) fn history(self, id: usize) -> History {
        let view = self.world.storage.view(id);
        let (tracker, tracking) = (view.column().tracker(), view.column().info().tracking);
        let (Some(table), marks) = (&tracker.versions, tracker.marks(Watch::Changed(0))) else {
            return History::default();
        };
        let (parts, mut versions, mut stamps) = (table.parts(), table.versions.clone(), table.stamps.clone());
        let len = view.present().blocks() * 64 * parts;
        for (numbers, kept) in [(&mut versions, tracking.versioned), (&mut stamps, tracking.stamped)] {
            numbers.resize(if kept { len.max(numbers.len()) } else { 0 }, 0);
        }
        for index in marks.indices().filter(|&index| view.present().has(index)) {
            for part in 0..parts {
                let (version, stamp) = table.read(view.values(), marks, index, part);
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

    /// `item` makes an entry of the item at a position of the queue.
    fn unread<V>(self, id: StreamId, mut item: impl FnMut(&'a ErasedStream, usize) -> V) -> Unread<'a, V> {
        let Some(stream) = self.world.stream(id) else { return Unread::default() };
        let readers = self.names.of(match id {
            StreamId::Event(id) => Subject::Event(id),
            StreamId::Log(id) => Subject::Log(id),
        });
        let readers = readers.iter().map(|it| (it.name.as_str().into(), stream.saved().behind(it.position)));
        let (readers, len): (Vec<_>, _) =
            (readers.filter(|&(_, behind)| behind > 0).collect(), stream.saved().queued());
        let needed = readers.iter().map(|&(_, behind)| behind).max().unwrap_or(0).min(len as u64) as usize;
        Unread { readers, items: (0..).zip((len - needed..len).map(|at| item(stream, at))).collect() }
    }

    /// The holes are positions in `values`.
    pub(super) fn removals(self, id: usize, values: &mut Vec<ValueRef<'a>>) -> Unread<'a, (Entity, Last<Hole>)> {
        self.unread(StreamId::Log(id), |log, at| {
            let (entity, last) = log.saved().removals().get(log, at, &self.world.catalog.components[id].value);
            (entity, last.map_or(Last::Gone, |last| Last::Value(Hole::of(last, values))))
        })
    }

    pub(super) fn events(
        self,
        id: usize,
        event: fn(&ErasedStream, usize) -> &dyn Value,
        values: &mut Values<'a>,
    ) -> Unread<'a, Hole> {
        self.unread(StreamId::Event(id), |stream, at| values.add(event(stream, at)))
    }

    pub(super) fn relation(self, id: usize, of: &dyn ShowRelation, values: &mut Values<'a>) -> Relation<'a, Hole> {
        self.relation_with(of.edges(self.world, id), id, of, values)
    }

    /// A relation's logs, along with these edges.
    pub(super) fn relation_with(
        self,
        edges: Vec<Edge<'a>>,
        id: usize,
        of: &dyn ShowRelation,
        values: &mut Values<'a>,
    ) -> Relation<'a, Hole> {
        let log = |side| StreamId::Log(self.world.catalog.marker(id, side));
        let mut edge = |(source, target, payload)| (source, target, values.add(payload));
        Relation {
            edges: edges.into_iter().map(&mut edge).collect(),
            added: self.unread(log(Side::Source), |log, at| *queued(log, at)),
            removed: self.unread(log(Side::Target), |log, at| edge(of.removal(log, at))),
        }
    }

    /// The systems for which a resource is not changed.
    pub(super) fn seen_by(self, id: usize) -> Vec<Name<'a>> {
        let seen = self.names.of(Subject::Resource(id)).iter().filter(|user| {
            let slot = &*self.world.schedules[user.schedule].slots[user.position];
            matches!(slot, Slot::Seen { version, .. } if *version == self.world.resources[id].version())
        });
        seen.map(|user| user.name.as_str().into()).collect()
    }
}
