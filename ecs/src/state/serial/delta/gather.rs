//! Takes a delta. Writes and insertions come from subscribers, and the rest from comparing bitsets, so
//! that removals do no extra work.

use super::copies::{Copies, CopyComponent};
use super::reader::{Known, KnownEdge, KnownEdges, each};
use super::{Changes, Delta, DeltaReader, Ends, Header, Lineage, Replicate};
use crate::base::bits::{Bits, Marks, ones};
use crate::component::Component;
use crate::component::Storable;
use crate::entity::Entity;
use crate::relation::Edges;
use crate::state::serial::bounds::{Readable, Writable};
use crate::state::serial::budget::Bill;
use crate::state::serial::digest::{Scratch, mix};
use crate::state::serial::document::{List, Owned, Sections};
use crate::state::serial::table::Of;
use crate::state::serial::unique::check_lists;
use crate::state::serial::value::{Filled, Hole, Value};
use crate::store::{Lends, Visitor, WorldState, visit};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use serde::Serialize;

/// Clones the values that differ. The reader is not touched until all are, in case a `Clone` panics.
pub struct Gatherer<'a> {
    world: &'a WorldState,
    known: &'a Known,
    /// By component.
    written: &'a [&'a Marks],
    inserted: &'a [&'a Marks],
    /// The indices of the entities that are gone, whether or not they were used again.
    gone: &'a Bits,
    sections: Sections,
    relations: Vec<(usize, KnownEdges)>,
    bill: Bill,
    chain: Chain,
}

/// Continues the hash of a reader's deltas.
struct Chain {
    hash: u64,
    scratch: Scratch,
}

impl Chain {
    /// A value that refuses to be written counts by its reason.
    fn value(&mut self, value: &dyn Value) {
        self.hash = match self.scratch.encode(value) {
            Ok(bytes) => mix(bytes, self.hash),
            Err(cause) => mix(cause.as_bytes(), self.hash),
        };
    }

    /// `record` fills the holes of the items, if they have any.
    fn list<T: Serialize>(&mut self, items: &[T], record: &dyn Value) {
        self.hash = mix(&(items.len() as u64).to_le_bytes(), self.hash);
        items.chunks(64).for_each(|chunk| self.value(&Filled(chunk, |_, hole, out| record.fill(hole, out))));
    }

    fn changes<K: Serialize, T: Serialize>(&mut self, changes: &Changes<K, T>, record: &dyn Value) {
        self.list(&changes.added, record);
        self.list(&changes.changed, record);
        self.list(&changes.removed, record);
    }
}

pub(crate) fn gather<W: Replicate>(world: &mut W, reader: &mut DeltaReader<W>) -> Delta<W> {
    check_lists::<W>();
    let (header, lineage, sections) =
        gather_parts(WorldState::of_mut(world), &mut reader.known, |gatherer| visit::<W, _>(gatherer, &[]));
    Delta { header, lineage, sections, world: PhantomData }
}

/// `visit` shows a gatherer every type of the world.
fn gather_parts(
    world: &mut WorldState,
    known: &mut Known,
    visit: fn(&mut Gatherer<'_>),
) -> (Header, Lineage, Sections) {
    let positions = world.subscribers_of(known);
    known.present.resize_with(positions.len(), Bits::default);
    known.relations.resize_with(world.relations.len(), KnownEdges::default);
    world.resources.iter_mut().for_each(|cell| cell.book());
    for (id, at) in each(&positions) {
        world.storage.hand_out(id);
        let (tracker, values) = world.storage.tracker_mut(id);
        tracker.subscribers[at].begin(values);
    }
    let [written, inserted]: [Vec<&Marks>; 2] = [0, 1].map(|which| {
        let columns = world.storage.columns().iter().zip(&positions);
        columns.map(|(column, at)| &column.tracker().subscribers[at[which]].pending).collect()
    });
    let (mut header, gone) = entities(world, known, &written);
    let before = known.progress.fingerprint;
    let mut chain = Chain { hash: u64::from_le_bytes(before), scratch: Scratch::default() };
    chain.list(&header.spawned, &());
    chain.list(&header.despawned, &());
    let ((sections, relations), bill) = (Default::default(), header.bill());
    let (written, inserted, gone) = (&written, &inserted, &gone);
    let mut gatherer = Gatherer { world, known, written, inserted, gone, sections, relations, bill, chain };
    visit(&mut gatherer);
    let Gatherer { sections, relations, mut bill, chain, .. } = gatherer;
    let (lineage, padding) = (Lineage { before, after: chain.hash.to_le_bytes() }, known.account.padding(world, &bill));
    header.new_blocks.resize(header.new_blocks.len() + padding, 0);
    bill.bytes += padding as u64;

    // Comparing subscribers clone here. Should that panic, some writes are consumed, so start afresh.
    known.followed = false;
    for (id, at) in each(&positions) {
        let (tracker, values) = world.storage.tracker_mut(id);
        tracker.subscribers[at].end(values);
    }
    known.catch_up(world, &header);
    known.progress.fingerprint = lineage.after;
    known.account.book(world, &bill, true);
    relations.into_iter().for_each(|(id, edges)| known.relations[id] = edges);
    (header, lineage, sections)
}

/// The header, and the indices of its despawned entities.
fn entities(world: &WorldState, known: &Known, written: &[&Marks]) -> (Header, Bits) {
    // An index that was used again has written components, or else none at all.
    let (mut touched, mut furnished) = (Marks::default(), Bits::default());
    for (column, written) in world.storage.columns().iter().zip(written) {
        touched.union(written);
        column.present().words().for_each(|(block, word)| furnished.add(block, word));
    }
    let (entities, mut gone) = (&world.entities, Bits::default());
    let mut header = Header { number: known.progress.number, tick: world.tick, ..Header::default() };
    for block in 0..entities.alive.blocks().max(known.alive.blocks()) {
        let (before, now) = (known.alive.word(block), entities.alive.word(block));
        let suspects = if known.followed { touched.word(block) | !furnished.word(block) } else { u64::MAX };
        let reused = ones(before & now & suspects)
            .filter(|bit| known.generations[block * 64 + bit] != entities.generation(block * 64 + bit))
            .fold(0, |mask, bit| mask | 1 << bit);
        header.spawned.extend(ones(now & !before | reused).map(|bit| entities.at(block * 64 + bit)));
        for index in ones(before & !now | reused).map(|bit| block * 64 + bit) {
            header.despawned.push(known.entity(index));
            gone.insert(index);
        }
    }
    let blocks = header.spawned.last().map_or(0, |last| last.slot() / 64 + 1);
    header.new_blocks.resize(blocks.saturating_sub(known.progress.blocks), 0);
    (header, gone)
}

impl Known {
    fn entity(&self, index: usize) -> Entity {
        Entity::new(index, self.generations[index])
    }

    fn catch_up(&mut self, world: &mut WorldState, header: &Header) {
        self.followed = true;
        self.progress.number += 1;
        self.progress.blocks += header.new_blocks.len();
        let blocks = header.spawned.last().map_or(0, |last| last.slot() / 64 + 1);
        self.generations.resize(self.generations.len().max(blocks * 64), 0);
        header.spawned.iter().for_each(|entity| self.generations[entity.slot()] = entity.generation());
        self.alive.copy_from(&world.entities.alive);
        self.present
            .iter_mut()
            .zip(world.storage.columns())
            .for_each(|(ours, column)| ours.copy_from(column.present()));
        self.resources.clear();
        self.resources.extend(world.resources.iter_mut().map(|cell| cell.version()));
    }
}

impl Gatherer<'_> {
    fn add(&mut self, list: List, name: &str, section: Box<dyn Owned>) {
        let key = list.key(name);
        self.chain.value(&key);
        self.sections.0.insert(key, section);
    }

    fn column(&mut self, id: usize, of: &'static dyn CopyComponent) {
        let (view, known) = (self.world.storage.view(id), &self.known.present[id]);
        let entry = |index| (self.world.entities.at(index), Hole::at(0));
        let mut changes = Changes::new();
        for block in 0..view.present().blocks().max(known.blocks()) {
            let (before, now) = (known.word(block), view.present().word(block));
            let written = if self.known.followed { self.written[id].word(block) } else { u64::MAX };
            // An insertion counts as a write. Where there was a value already, that was removed first.
            let replaced = if self.known.followed && written != 0 { self.inserted[id].word(block) } else { 0 };
            let (kept, indices) =
                (before & now & !self.gone.word(block) & !replaced, |word| ones(word).map(|bit| block * 64 + bit));
            if kept & written != 0 || kept != before | now {
                changes.added.extend(indices(now & !kept).map(entry));
                changes.changed.extend(indices(kept & written).map(entry));
                changes.removed.extend(indices(before & !kept).map(|index| self.known.entity(index)));
            }
        }
        if !changes.is_empty() {
            changes.bill_values(&mut self.bill, id);
            let copies = Copies::of_column(self.world, id, of, changes);
            self.chain.changes(&copies.changes, &copies);
            self.add(List::Component, view.column().info().stable_name, Box::new(copies));
        }
    }
}

/// Compares edges with those that the reader knows. A payload that cannot be hashed counts as changed.
///
/// If the reader has `followed` the world, an edge with a new serial was removed and added again.
fn compare_edges<R: Clone + Serialize>(
    edges: &Edges<R>,
    known: &KnownEdges,
    followed: bool,
) -> (Changes<Ends, R>, KnownEdges) {
    let (mut changes, mut now, mut scratch) = (Changes::new(), KnownEdges::default(), Scratch::default());
    let mut lowest_rank = 0;
    for (rank, at) in edges.by_age().into_iter().enumerate() {
        let (ends, payload) = ((edges.graph.edges[at].source, edges.graph.edges[at].target), edges.payload(at));
        let (serial, digest) = (edges.graph.edges[at].serial, scratch.digest(payload).ok());
        now.edges.insert(ends, KnownEdge { rank, serial, digest });
        match known.edges.get(&ends) {
            // The replica can only add edges at the end, so one that is out of its order is added again.
            Some(old) if old.rank >= lowest_rank && changes.added.is_empty() && (old.serial == serial || !followed) => {
                lowest_rank = old.rank;
                changes.changed.extend((digest.is_none() || digest != old.digest).then(|| (ends, payload.clone())));
            }
            old => {
                changes.removed.extend(old.map(|_| ends));
                changes.added.push((ends, payload.clone()));
            }
        }
    }
    changes.removed.extend(known.edges.keys().filter(|ends| !now.edges.contains_key(ends)));
    (changes, now)
}

impl<T> Lends<T> for Gatherer<'_> {}

impl<T: Clone + Writable + Readable + Storable> Visitor<T> for Gatherer<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.column(id, &Of::<T>(PhantomData));
    }

    fn resource(&mut self, id: usize) {
        let cell = &self.world.resources[id];
        if !self.known.followed || self.known.resources[id] != cell.version() {
            let value = cell.value().get::<T>();
            self.chain.value(value);
            self.add(List::Resource, self.world.catalog.resources[id].stable_name, Box::new(value.clone()));
        }
    }

    fn relation(&mut self, id: usize) {
        let (edges, known) = (self.world.edges::<T>(id), &self.known.relations[id]);
        let mut scratch = Scratch::default();
        let digest = edges.graph.edges.iter().zip(edges.payloads()).try_fold(0, |hash, (edge, payload)| {
            scratch.digest(&(hash, edge.source, edge.target, edge.serial, payload)).ok()
        });
        if digest.is_none() || digest != known.digest {
            let (changes, now) = compare_edges(edges, known, self.known.followed);
            self.relations.push((id, KnownEdges { digest, ..now }));
            if !changes.is_empty() {
                changes.bill_edges(&mut self.bill, self.world, id);
                self.chain.changes(&changes, &());
                self.add(List::Relation, self.world.catalog.relations[id].stable_name, Box::new(changes));
            }
        }
    }
}
