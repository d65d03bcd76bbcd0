//! The one walk over a world's state that checksums and diffs share, so that they always agree.

use super::StatePart;
use super::canonical::{Canonical, sorted_names};
use super::checksum::Kernels;
use super::digest::Scratch;
use super::names::Subject;
use super::table::{Entry, ShowComponent, ShowRelation, Table};
use super::unique::check_lists;
use super::value::{Filled, Value, Values, filled};
use crate::base::bits::ones;
use crate::base::epochs::latest;
use crate::change::VersionTable;
use crate::component::Inertia;
use crate::entity::Entities;
use crate::schedule::Scheduled;
use crate::store::{Store, Visit, WorldState};
use alloc::string::String;
use alloc::vec::Vec;

/// A world whose components, resources, events, relations and `Local`s are all `Serialize`.
/// Wrap what is not in [`Transient`](crate::Transient).
pub trait Checksum: Scheduled + Visit<Self, Table> + Visit<Self, Kernels> {}

impl<W: Scheduled + Visit<W, Table> + Visit<W, Kernels>> Checksum for W {}

/// What [`Sink::open`] is given: a part, a stable name and a system.
pub(super) type Section = (StatePart, &'static str, String);

/// Takes the state in sections. One that gets no data must leave no trace, so that a world which
/// lists more components, all unused, has the same checksum.
pub(super) trait Sink {
    /// Starts a section. `name` is a stable name, and `system` that of a slot; either may be empty.
    fn open(&mut self, part: StatePart, name: &'static str, system: &str);

    /// Whether it looks at such sections. The walk may leave out one that is costly to prepare.
    fn wants(&self, _: StatePart, _name: &str) -> bool {
        true
    }

    /// Whether it needs no data of the open section, having seen the same before. The numbers, mostly epochs, change
    /// with the section unless a value changes without a write.
    fn knows<N: IntoIterator<Item = u64>>(&mut self, _: Inertia, _numbers: impl FnOnce() -> N) -> bool {
        false
    }

    /// Data of the section as a whole.
    fn value(&mut self, value: &dyn Value);

    /// Data of one entity index.
    fn value_at(&mut self, index: usize, value: &dyn Value);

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
            let has_any = word != 0 && all.iter().fold(0, |bits, generation| bits | (generation ^ entities.floor)) != 0;
            if has_any && ones(word).any(|bit| all[bit] != entities.floor) {
                self.generations(block, word, Some(all), entities.floor);
            }
        }
    }

    /// The versions or the stamps of column `id`. Zeros at the end must not show.
    fn table(&mut self, numbers: &[u64], id: usize, of: &VersionTable);

    /// The values of a column.
    fn column(&mut self, world: &WorldState, id: usize, of: &dyn ShowComponent);
}

/// The panic for a value whose `Serialize` fails, which leaves no checksum that could be right.
#[cold]
pub(super) fn refused(part: StatePart, name: &str, system: &str, cause: &str) -> ! {
    panic!("cannot hash the {part:?} `{name}{system}`, because its `Serialize` failed: {cause}")
}

/// A world with what it takes to walk it, whatever its type.
pub(super) struct Scanned<'a> {
    pub(super) state: Canonical<'a>,
    table: Table,
    pub(super) kernels: Kernels,
}

impl<'a> Scanned<'a> {
    pub(super) fn of<W: Checksum>(world: &'a W) -> Self {
        check_lists::<W>();
        let state = Canonical::of(Store::of(world));
        Self { state, table: Table::of::<W>(state.world), kernels: Kernels::of::<W>(state.world) }
    }

    /// Shows a sink everything that decides the future of the world.
    pub(super) fn scan(&self, sink: &mut impl Sink) {
        let (world, mut scan) = (self.state.world, Scan { state: self.state, sink });
        scan.untyped();
        for &entry in &self.table.0 {
            match entry {
                Entry::Component(id, of) => scan.component(id, of),
                Entry::Resource(id, value) => scan.resource(id, value(world, id)),
                Entry::Event(id, event) => {
                    let mut values = Values::default();
                    let events = self.state.events(id, event, &mut values);
                    if !events.readers.is_empty() {
                        scan.sink.open(StatePart::Events, world.catalog.events[id].stable_name, "");
                        scan.sink.value(&filled(events, values));
                    }
                }
                Entry::Relation(id, of) => scan.relation(id, of),
                Entry::Local(at, value) => {
                    scan.sink.open(StatePart::Local, "", self.state.names.local(at));
                    scan.sink.value(value(world, at));
                }
            }
        }
    }
}

struct Scan<'a, S> {
    state: Canonical<'a>,
    sink: &'a mut S,
}

impl<S: Sink> Scan<'_, S> {
    fn untyped(&mut self) {
        let Self { state, sink } = self;
        let (world, entities) = (state.world, &state.world.entities);
        sink.open(StatePart::Tick, "", "");
        sink.value(&world.tick);

        sink.open(StatePart::Entity, "", "");
        if !sink.knows(Inertia::Promised, || [latest(entities.dated())]) {
            sink.living(entities);
        }

        sink.open(StatePart::GroupOrder, "", "");
        let rows = || world.storage.groups().iter().map(|group| latest(group.dated()));
        if sink.wants(StatePart::GroupOrder, "") && !sink.knows(Inertia::Promised, rows) {
            state.groups().iter().for_each(|group| sink.value(group));
        }

        sink.open(StatePart::Allocator, "", "");
        let own = state.allocator().partition();
        let ids = || [latest(entities.dated()), world.version_floor, own.start as u64, own.end as u64];
        if !sink.knows(Inertia::Promised, ids) {
            self.allocator();
        }
    }

    fn allocator(&mut self) {
        let Self { state, sink } = self;
        let (world, entities, allocator) = (state.world, &state.world.entities, state.allocator());
        let mut scratch = Scratch::default();
        let kinds = allocator.kinds.iter().map(|kind| scratch.digest(&sorted_names(world, &kind.components)));
        let kinds = kinds.collect::<Result<Vec<u64>, String>>().expect("names can be serialized");
        sink.value(&entities.floor);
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
    }

    fn history(&mut self, id: usize, name: &'static str) {
        let Some(table) = &self.state.world.storage.columns()[id].tracker().versions else { return };
        for (part, numbers) in [(StatePart::Version, &table.versions), (StatePart::Stamp, &table.stamps)] {
            if !numbers.is_empty() {
                self.sink.open(part, name, "");
                self.sink.table(numbers, id, table);
            }
        }
    }

    fn component(&mut self, id: usize, of: &dyn ShowComponent) {
        let (state, view) = (self.state, self.state.world.storage.view(id));
        let (name, tracking) = (view.column().info().stable_name, view.column().info().tracking);
        if self.sink.wants(StatePart::Version, name) || self.sink.wants(StatePart::Stamp, name) {
            self.history(id, name);
        }
        self.sink.open(StatePart::Component, name, "");
        self.sink.column(state.world, id, of);
        let wanted = self.sink.wants(StatePart::PendingChange, name);
        for subscriber in state.names.of(Subject::Changes(id)).iter().filter(|_| wanted) {
            self.sink.open(StatePart::PendingChange, name, &subscriber.name);
            for (block, word) in state.pending(id, subscriber.position) {
                self.sink.indices(block, word);
                let compared = if tracking.compare || tracking.fields > 0 { word } else { 0 };
                for index in ones(compared).map(|bit| block * 64 + bit) {
                    if let Some(seen) = state.seen(id, subscriber.position, index) {
                        self.sink.value_at(index, &of.copy(seen));
                    }
                }
            }
        }
        let mut values = Vec::new();
        let removals = state.removals(id, &mut values);
        if !removals.readers.is_empty() {
            self.sink.open(StatePart::Removals, name, "");
            self.sink.value(&of.filled(removals, values));
        }
    }

    fn resource(&mut self, id: usize, value: &dyn Value) {
        let (name, seen_by) = (self.state.world.catalog.resources[id].stable_name, self.state.seen_by(id));
        self.sink.open(StatePart::Resource, name, "");
        self.sink.value(value);
        for user in self.state.names.of(Subject::Resource(id)) {
            if !seen_by.iter().any(|seen| *seen == user.name) {
                self.sink.open(StatePart::PendingChange, name, &user.name);
                self.sink.value(&true);
            }
        }
    }

    fn relation(&mut self, id: usize, of: &dyn ShowRelation) {
        let name = self.state.world.catalog.relations[id].stable_name;
        if !self.sink.wants(StatePart::Edges, name) && !self.sink.wants(StatePart::EdgeLog, name) {
            return;
        }
        let mut values = Values::default();
        self.sink.open(StatePart::Edges, name, "");
        let world = self.state.world;
        let is_known =
            self.sink.knows(world.catalog.relations[id].inertia, || [latest(world.relations[id].graph().dated())]);
        let edges = if is_known { Vec::new() } else { of.edges(world, id) };
        let relation = self.state.relation_with(edges, id, of, &mut values);
        for &(source, target, payload) in &relation.edges {
            self.sink.value_at(source.slot(), &Filled((target, payload), |_, hole, out| values.get(hole).write(out)));
        }
        if !relation.added.readers.is_empty() || !relation.removed.readers.is_empty() {
            self.sink.open(StatePart::EdgeLog, name, "");
            self.sink.value(&filled((relation.added, relation.removed), values));
        }
    }
}
