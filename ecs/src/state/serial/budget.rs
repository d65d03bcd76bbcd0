//! The limit on the memory that a save or a sequence of deltas may ask for.
//!
//! Tables are as long as the highest index in them, and values get room 64 at a time, so a few ids
//! could ask for gigabytes. The reader estimates that room before it takes any. The writer makes the
//! same estimate for the costliest layout, and pads its output until that is within the limit.

use super::error::ensure;
use crate::base::bits::Bits;
use crate::component::Place;
use crate::entity::Entity;
use crate::relation::Side;
use crate::storage::Column;
use crate::store::WorldState;
use alloc::string::String;
use alloc::vec::Vec;

/// How much memory any input may ask for, unless the world was told otherwise.
const ALLOWANCE: u64 = 16 << 20;
/// How much more each of its bytes may.
const RATE: u64 = 256;

// What tables take per block of 64 indices, with their room to grow. Writers have paid by these
// numbers, so raising one would refuse their saves.
const IDS: u64 = 96;
const GENERATIONS: u64 = 512;
const KIND: u64 = 16;
const COLUMN: u64 = 64;
const SUBSCRIBER: u64 = 16;
const ROWS: u64 = 576;
const HISTORY: u64 = 1024;
const EDGE_LISTS: u64 = 4736;
/// More filters on one component are not counted, since a writer cannot know of them.
const MAX_SUBSCRIBERS: usize = 4;

/// What a save or one delta asks for, and what it pays.
#[derive(Default)]
pub(super) struct Bill {
    /// At most as many as the input has in any format.
    pub(super) bytes: u64,
    /// How many blocks the ids reach, and how many of those need generations.
    pub(super) ids: usize,
    pub(super) generations: usize,
    /// How many blocks the allocator's kinds reach, in sum.
    pub(super) kinds: u64,
    /// A column, and the blocks that it gets values in with how many.
    columns: Vec<(usize, Vec<(usize, u64)>)>,
}

impl Bill {
    /// Counts the bytes of an id, and returns its index. Only the first index can be written in fewer.
    pub(super) fn mention(&mut self, entity: Entity) -> usize {
        self.bytes += if entity.slot() == 0 { 1 } else { 4 };
        entity.slot()
    }

    /// Adds the values of a component, each with a byte for its index.
    pub(super) fn values(&mut self, id: usize, indices: impl Iterator<Item = usize>) {
        let mut blocks: Vec<(usize, u64)> = Vec::new();
        let (bytes, last) = indices.fold((0, None), |(bytes, last), index| {
            let last = match last {
                Some((block, count)) if block == index / 64 => (block, count + 1),
                full => {
                    blocks.extend(full);
                    (index / 64, 1)
                }
            };
            (bytes + if index < 256 { 1 } else { 2 }, Some(last))
        });
        blocks.extend(last);
        self.bytes += bytes;
        self.columns.push((id, blocks));
    }

    /// Adds the edges of a relation.
    pub(super) fn edges(&mut self, world: &WorldState, id: usize, ends: impl Iterator<Item = (Entity, Entity)>) {
        let last = ends.map(|(source, target)| self.mention(source).max(self.mention(target)) / 64).max();
        self.columns.extend(last.map(|block| (world.catalog.marker(id, Side::Source), [(block, 0)].into())));
    }

    /// Adds all values and edges of a world, without their bytes.
    pub(super) fn world(&mut self, world: &WorldState) {
        let columns = world.storage.columns();
        for (id, column) in columns.iter().enumerate().filter(|(_, column)| !column.info().marks_edges) {
            self.columns
                .push((id, column.present().words().map(|(block, word)| (block, word.count_ones().into())).collect()));
        }
        for id in 0..world.relations.len() {
            let markers = [Side::Source, Side::Target].map(|side| world.catalog.marker(id, side));
            let last = markers.iter().filter_map(|&id| columns[id].present().used_blocks().checked_sub(1)).max();
            self.columns.extend(last.map(|block| (markers[0], [(block, 0)].into())));
        }
    }
}

/// What the tables of a column take per block. With `worst`, in any world that has its type.
fn table_cost(column: &Column, worst: bool) -> u64 {
    let (info, tracking) = (column.info(), column.info().tracking);
    if info.marks_edges {
        return EDGE_LISTS;
    }
    let subscribers = if worst { MAX_SUBSCRIBERS } else { column.tracker().subscribers.len().min(MAX_SUBSCRIBERS) };
    let rows = if worst || info.place != Place::Blocks { ROWS } else { 0 };
    let histories = (u64::from(tracking.versioned) + u64::from(tracking.stamped)) * (tracking.fields as u64 + 1);
    COLUMN + subscribers as u64 * SUBSCRIBER + rows + histories * HISTORY
}

/// What a place for one value takes, with those for the copies of a compared one. With `worst`,
/// also where pointers have 64 bits.
fn slot_cost(column: &Column, worst: bool) -> u64 {
    let wider = if worst { 64 / u64::from(usize::BITS) } else { 1 };
    let (size, tracking) = (column.info().value.size() as u64 * wider, column.info().tracking);
    (size + size / 8) * if tracking.compare || tracking.fields > 0 { 3 } else { 1 }
}

/// The bills so far. Room that was paid for once is free from then on.
#[derive(Default)]
pub(super) struct Account {
    bytes: u64,
    memory: u64,
    ids: usize,
    generations: usize,
    /// By column: how many blocks its tables reach, and which have room for values.
    columns: Vec<(usize, Bits)>,
}

impl Account {
    /// The memory that all bills ask for with this one, beyond that of their values, and what they have paid for.
    fn totals(&self, world: &WorldState, bill: &Bill, worst: bool) -> (u64, u64) {
        let further = |reach: usize, before: usize| reach.saturating_sub(before) as u64;
        let ids = further(bill.ids, self.ids) * IDS + further(bill.generations, self.generations) * GENERATIONS;
        let mut memory = self.memory.saturating_add(ids + bill.kinds * KIND);
        for (id, blocks) in &bill.columns {
            let (column, before) = (&world.storage.columns()[*id], self.columns.get(*id));
            let reach = blocks.iter().map(|(block, _)| block + 1).max().unwrap_or(0);
            let tables = further(reach, before.map_or(0, |it| it.0)) * table_cost(column, worst);
            let opened = blocks.iter().filter(|(block, _)| !before.is_some_and(|it| it.1.has(*block)));
            let empty_slots: u64 = opened.map(|(_, count)| 64u64.saturating_sub(*count)).sum();
            memory = memory.saturating_add(tables).saturating_add(empty_slots.saturating_mul(slot_cost(column, worst)));
        }
        (memory, (self.bytes + bill.bytes).saturating_mul(RATE))
    }

    /// How many bytes a writer must add to a bill for every reader to accept it.
    pub(super) fn padding(&self, world: &WorldState, bill: &Bill) -> usize {
        let (memory, paid) = self.totals(world, bill, true);
        memory.saturating_sub(paid).saturating_sub(ALLOWANCE).div_ceil(RATE) as usize
    }

    /// Fails if a bill is past the reading world's limit.
    pub(super) fn check(&self, world: &WorldState, bill: &Bill, allowance: Option<u64>) -> Result<(), String> {
        let (memory, paid) = self.totals(world, bill, false);
        let limit = paid.saturating_add(allowance.unwrap_or(ALLOWANCE));
        ensure!(
            memory <= limit,
            "its ids ask for about {memory} bytes of memory, but the limit for input of this size is {limit}; \
             if you trust it, raise that with `set_load_allowance`"
        );
        Ok(())
    }

    pub(super) fn book(&mut self, world: &WorldState, bill: &Bill, worst: bool) {
        (self.memory, _) = self.totals(world, bill, worst);
        self.bytes += bill.bytes;
        (self.ids, self.generations) = (self.ids.max(bill.ids), self.generations.max(bill.generations));
        self.columns.resize_with(world.storage.columns().len(), Default::default);
        for (id, blocks) in &bill.columns {
            let (reach, opened) = &mut self.columns[*id];
            for &(block, _) in blocks {
                *reach = (block + 1).max(*reach);
                opened.insert(block);
            }
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        (self.bytes, self.memory, self.ids, self.generations) =
            (other.bytes, other.memory, other.ids, other.generations);
        self.columns.resize_with(other.columns.len(), Default::default);
        for (ours, theirs) in self.columns.iter_mut().zip(&other.columns) {
            ours.0 = theirs.0;
            ours.1.copy_from(&theirs.1);
        }
    }
}
