//! The one walk over a world's state that checksums and diffs share, so that they always agree.

use super::StatePart;
use super::bounds::Writable;
use super::canonical::{Canonical, sorted_names};
use super::checksum::Hasher;
use super::diff::Collector;
use super::digest::Scratch;
use super::names::Subject;
use super::unique::check_lists;
use crate::base::bits::ones;
use crate::component::Component;
use crate::entity::Entities;
use crate::schedule::Scheduled;
use crate::storage::ColumnRef;
use crate::store::{Lends, LocalSlot, Store, Visit, Visitor, WorldState, visit};
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;

/// A world whose components, resources, events, relations and `Local`s are all `Serialize`.
/// Wrap what is not in [`Transient`](crate::Transient).
pub trait Checksum:
    Scheduled + for<'a> Visit<Self, Scan<'a, Hasher>> + for<'a> Visit<Self, Scan<'a, Collector>>
{
}

impl<W: Scheduled + for<'a> Visit<W, Scan<'a, Hasher>> + for<'a> Visit<W, Scan<'a, Collector>>> Checksum for W {}

/// What [`Sink::open`] is given: a part, a stable name and a system.
pub(super) type Section = (StatePart, &'static str, String);

/// Takes the state in sections. One that gets no data must leave no trace, so that a world which
/// lists more components, all unused, has the same checksum.
pub trait Sink {
    /// Starts a section. `name` is a stable name, and `system` that of a slot; either may be empty.
    fn open(&mut self, part: StatePart, name: &'static str, system: &str);

    /// Whether it looks at such sections. The walk may leave out one that is costly to prepare.
    fn wants(&self, _: StatePart, _name: &str) -> bool {
        true
    }

    /// Data of the section as a whole.
    fn value<T: Serialize + ?Sized>(&mut self, value: &T);

    /// Data of one entity index.
    fn value_at<T: Serialize + ?Sized>(&mut self, index: usize, value: &T);

    /// Some indices of one block.
    fn indices(&mut self, block: usize, word: u64);

    /// The indices of `word` in a block, with the block's generations, or `None` if all are `floor`.
    fn generations(&mut self, block: usize, word: u64, generations: Option<&[u32]>, floor: u32);

    /// The living entities, with their generations.
    fn living(&mut self, entities: &Entities) {
        for (block, word) in entities.alive.words() {
            self.generations(block, word, entities.generations.get(block * 64..block * 64 + 64), entities.floor);
        }
    }

    /// The indices that `pick` makes of a block's living ones, in each block where one has left the floor.
    /// Only the first `blocks` blocks count.
    fn renewed(&mut self, entities: &Entities, blocks: usize, pick: impl Fn(u64) -> u64) {
        for (block, all) in entities.generations.as_chunks::<64>().0.iter().take(blocks).enumerate() {
            let word = pick(entities.alive.word(block));
            if ones(word).any(|bit| all[bit] != entities.floor) {
                self.generations(block, word, Some(all), entities.floor);
            }
        }
    }

    /// The same number of numbers for each entity index, but for zeros at the end.
    fn table(&mut self, numbers: &[u64], width: usize);

    /// The values of a column.
    fn column<T: Component + Serialize>(&mut self, column: ColumnRef<'_, T>);
}

/// The panic for a value whose `Serialize` fails, which leaves no checksum that could be right.
#[cold]
pub(super) fn refused(part: StatePart, name: &str, system: &str, cause: &str) -> ! {
    panic!("cannot hash the {part:?} `{name}{system}`, because its `Serialize` failed: {cause}")
}

/// Shows a sink everything that decides the future of a world.
pub struct Scan<'a, S> {
    state: Canonical<'a>,
    sink: &'a mut S,
}

pub(super) fn scan<W: Scheduled + for<'a> Visit<W, Scan<'a, S>>, S: Sink>(world: &W, sink: &mut S) {
    check_lists::<W>();
    let mut scan = Scan { state: Canonical::of(Store::of(world)), sink };
    scan.untyped();
    visit::<W, _>(&mut scan, &WorldState::of(world).locals);
}

impl<S: Sink> Scan<'_, S> {
    fn untyped(&mut self) {
        let Self { state, sink } = self;
        let (world, entities, allocator) = (state.world, &state.world.entities, state.allocator());
        sink.open(StatePart::Tick, "", "");
        sink.value(&world.tick);

        let floor = entities.floor;
        sink.open(StatePart::Entity, "", "");
        sink.living(entities);

        let mut scratch = Scratch::default();
        let kinds = allocator.kinds.iter().map(|kind| scratch.digest(&sorted_names(world, &kind.components)));
        let kinds = kinds.collect::<Result<Vec<u64>, String>>().expect("names can be serialized");
        sink.open(StatePart::Allocator, "", "");
        sink.value(&floor);
        // Only where the state differs from the block before, so that empty blocks at the end do not show.
        let mut last = None;
        for block in 0..=allocator.blocks.len() {
            let used = allocator.blocks.get(block).filter(|state| state.free != u64::MAX);
            let state = used.map(|state| (state.free, kinds[state.kind as usize]));
            if core::mem::replace(&mut last, state) != state {
                sink.value(&(block as u64, state));
            }
        }
        sink.renewed(entities, allocator.used_blocks(), |alive| !alive);
        state.vacant().inspect(|vacant| sink.value(vacant));
        allocator.partition().bounds().inspect(|bounds| sink.value(bounds));

        sink.open(StatePart::GroupOrder, "", "");
        if sink.wants(StatePart::GroupOrder, "") {
            state.groups().iter().for_each(|group| sink.value(group));
        }
    }

    fn history(&mut self, id: usize, name: &'static str) {
        let history = self.state.history(id);
        for (part, numbers) in [(StatePart::Version, history.versions), (StatePart::Stamp, history.stamps)] {
            if !numbers.is_empty() {
                self.sink.open(part, name, "");
                self.sink.table(&numbers, history.parts as usize);
            }
        }
    }
}

impl<S, T> Lends<T> for Scan<'_, S> {}

impl<S: Sink, T: Writable + Sync + 'static> Visitor<T> for Scan<'_, S> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let (state, view) = (self.state, self.state.world.storage.view(id));
        let (name, tracking) = (view.column().info().stable_name, view.column().info().tracking);
        if self.sink.wants(StatePart::Version, name) || self.sink.wants(StatePart::Stamp, name) {
            self.history(id, name);
        }
        self.sink.open(StatePart::Component, name, "");
        self.sink.column::<T>(state.world.storage.column(id));
        let wanted = self.sink.wants(StatePart::PendingChange, name);
        for subscriber in state.names.of(Subject::Changes(id)).iter().filter(|_| wanted) {
            self.sink.open(StatePart::PendingChange, name, &subscriber.name);
            for (block, word) in state.pending(id, subscriber.position) {
                self.sink.indices(block, word);
                let compared = if tracking.compare || tracking.fields > 0 { word } else { 0 };
                for index in ones(compared).map(|bit| block * 64 + bit) {
                    if let Some(seen) = state.seen::<T>(id, subscriber.position, index) {
                        self.sink.value_at(index, seen);
                    }
                }
            }
        }
        let removals = state.removals::<T>(id);
        if !removals.readers.is_empty() {
            self.sink.open(StatePart::Removals, name, "");
            self.sink.value(&removals);
        }
    }

    fn resource(&mut self, id: usize) {
        let name = self.state.world.catalog.resources[id].stable_name;
        let resource = self.state.resource::<T>(id);
        self.sink.open(StatePart::Resource, name, "");
        self.sink.value(resource.value);
        for user in self.state.names.of(Subject::Resource(id)) {
            if !resource.seen_by.iter().any(|seen| *seen == user.name) {
                self.sink.open(StatePart::PendingChange, name, &user.name);
                self.sink.value(&true);
            }
        }
    }

    fn event(&mut self, id: usize) {
        let events = self.state.events::<T>(id);
        if !events.readers.is_empty() {
            self.sink.open(StatePart::Events, self.state.world.catalog.events[id].stable_name, "");
            self.sink.value(&events);
        }
    }

    fn relation(&mut self, id: usize) {
        let name = self.state.world.catalog.relations[id].stable_name;
        if !self.sink.wants(StatePart::Edges, name) && !self.sink.wants(StatePart::EdgeLog, name) {
            return;
        }
        let relation = self.state.relation::<T>(id);
        self.sink.open(StatePart::Edges, name, "");
        for (source, target, payload) in &relation.edges {
            self.sink.value_at(source.slot(), &(target, payload));
        }
        if !relation.added.readers.is_empty() || !relation.removed.readers.is_empty() {
            self.sink.open(StatePart::EdgeLog, name, "");
            self.sink.value(&(relation.added, relation.removed));
        }
    }

    fn local(&mut self, at: LocalSlot) {
        self.sink.open(StatePart::Local, "", self.state.names.local(at));
        self.sink.value(self.state.world.local::<T>(at));
    }
}
