//! Takes a delta. Marks and epochs tell where the world may differ from what a reader knows, and only there are the
//! two compared.

use super::chain::Chain;
use super::choice::Choice;
use super::copies::{Copies, CopyComponent};
use super::edges::{KnownEdges, Update, Wanted};
use super::reader::{Known, Seat};
use super::turnover::{Turnover, indices};
use super::{Changes, Delta, DeltaReader, Ends, Header, Lineage, Replicate, union};
use crate::base::bits::{Bits, Marks, Walk};
use crate::component::Component;
use crate::component::Storable;
use crate::entity::Entity;
use crate::relation::{Graph, Side};
use crate::state::serial::bounds::{Readable, Writable};
use crate::state::serial::budget::Bill;
use crate::state::serial::document::{List, Owned, Sections};
use crate::state::serial::table::Of;
use crate::state::serial::unique::check_lists;
use crate::state::serial::value::{Hole, Value};
use crate::store::{Lends, Visitor, WorldState, visit};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

/// Clones the values that differ. The reader is not touched until all are, in case a `Clone` panics.
pub struct Gatherer<'a> {
    world: &'a WorldState,
    known: &'a Known,
    choice: &'a Choice,
    seat: &'a Seat,
    /// Whether the seat's marks have all that has changed since the last delta.
    has_all_marks: bool,
    header: &'a Header,
    turnover: &'a Turnover,
    sections: Sections,
    learned: Learned,
    bill: Bill,
    chain: Chain,
}

/// What a reader learns of components and edges.
#[derive(Default)]
struct Learned {
    /// A component, a block, and the presence bits that flip in it.
    flips: Vec<(usize, usize, u64)>,
    relations: Vec<(usize, Update)>,
}

pub(crate) fn gather<W: Replicate>(world: &mut W, reader: &mut DeltaReader<W>) -> Delta<W> {
    check_lists::<W>();
    let DeltaReader { known, choice, .. } = reader;
    let (header, lineage, sections) =
        gather_parts(WorldState::of_mut(world), known, choice, |gatherer| visit::<W, _>(gatherer, &[]));
    Delta { header, lineage, sections, world: PhantomData }
}

/// `visit` shows a gatherer every type of the world.
fn gather_parts(
    world: &mut WorldState,
    known: &mut Known,
    choice: &mut Choice,
    visit: fn(&mut Gatherer<'_>),
) -> (Header, Lineage, Sections) {
    let number = world.seat_of(known);
    let has_all_marks = world.begin_delta(number, known, choice) && known.followed;
    world.resources.iter_mut().for_each(|cell| cell.book());
    let seat = world.seat(number);
    known.present.resize_with(seat.subscribers.len(), Bits::default);
    known.relations.resize_with(world.relations.len(), KnownEdges::default);
    let stale = known.epochs.begin(known.alive.summarized_blocks(), Some(world.entities.dated()));
    let mut header = Header { number: known.progress.number, tick: world.tick, ..Header::default() };
    let turnover = &Turnover::new(&world.entities, &stale, known, choice, &mut header);
    let before = known.progress.fingerprint;
    let mut chain = Chain::after(before);
    chain.list(&header.spawned, &());
    chain.list(&header.despawned, &());
    let ((sections, learned), bill) = (Default::default(), header.bill());
    let mut gatherer = Gatherer {
        world,
        known,
        choice,
        seat,
        has_all_marks,
        header: &header,
        turnover,
        sections,
        learned,
        bill,
        chain,
    };
    visit(&mut gatherer);
    let Gatherer { sections, learned, mut bill, chain, .. } = gatherer;
    let (lineage, padding) = (Lineage { before, after: chain.fingerprint() }, known.account.padding(world, &bill));
    header.new_blocks.resize(header.new_blocks.len() + padding, 0);
    bill.bytes += padding as u64;

    // Should a `Clone` panic here, some writes are consumed, so start afresh.
    known.followed = false;
    world.end_delta(number, &header.spawned);
    known.catch_up(world, choice, &header, learned);
    known.epochs.finish(stale);
    known.progress.fingerprint = lineage.after;
    known.account.book(world, &bill, true);
    choice.revised = Some(Default::default());
    (header, lineage, sections)
}

impl Known {
    fn catch_up(&mut self, world: &WorldState, choice: &Choice, header: &Header, learned: Learned) {
        self.followed = true;
        self.progress.number += 1;
        self.progress.blocks += header.new_blocks.len();
        let blocks = header.spawned.last().map_or(0, |last| last.slot() / 64 + 1);
        self.generations.resize(self.generations.len().max(blocks * 64), 0);
        header.despawned.iter().for_each(|entity| _ = self.alive.remove(entity.slot()));
        for entity in &header.spawned {
            self.alive.insert(entity.slot());
            self.generations[entity.slot()] = entity.generation();
        }
        for (id, block, flips) in learned.flips {
            let present = &mut self.present[id];
            let gained = flips & !present.word(block);
            present.subtract(block, flips);
            if gained != 0 {
                present.add(block, gained);
            }
        }
        for (id, update) in learned.relations {
            self.relations[id].learn(update);
            self.relations[id].included = choice.has_type(List::Relation, id);
        }
        let versions = world.resources.iter().map(|cell| cell.version()).enumerate();
        self.resources.clear();
        self.resources.extend(versions.map(|(id, now)| if choice.has_type(List::Resource, id) { now } else { 0 }));
    }
}

impl Gatherer<'_> {
    fn add(&mut self, list: List, name: &str, section: Box<dyn Owned>) {
        let key = list.key(name);
        self.chain.value(&key);
        self.sections.0.insert(key, section);
    }

    fn column(&mut self, id: usize, of: &'static dyn CopyComponent) {
        let Self { world, known, turnover, .. } = *self;
        let (view, had, is_included) =
            (world.storage.view(id), &known.present[id], self.choice.has_type(List::Component, id));
        let [written, inserted]: [&Marks; 2] =
            self.seat.subscribers[id].map(|at| &view.column().tracker().subscribers[at].pending);
        let (mut added, mut changed, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        let mut compare = |block: usize| {
            let (residents, before) = (turnover.residents(&known.alive, block), had.word(block));
            let now = if is_included { view.present().word(block) & residents.all } else { 0 };
            // An insertion counts as a write. Where there was a value already, that was removed first.
            let (written, replaced) =
                if known.followed { (written.word(block), inserted.word(block)) } else { (u64::MAX, 0) };
            let kept = before & now & residents.stayed & !replaced;
            changed.extend((kept & written != 0).then_some((block, kept & written)));
            if kept != before | now {
                added.push((block, now & !kept));
                removed.extend(indices(block, before & !kept).map(|index| known.entity(index)));
                self.learned.flips.push((id, block, before ^ now));
            }
        };
        if !is_included {
            blocks_of(had).for_each(&mut compare);
        } else if self.has_all_marks {
            union(blocks_in_both(written.summarized(), &known.alive), turnover.blocks()).for_each(&mut compare);
        } else {
            union(blocks_of(had), blocks_of(view.present())).for_each(&mut compare);
        }
        let changes = Changes { added: entries(world, &added), changed: entries(world, &changed), removed };
        if !changes.is_empty() {
            changes.bill_values(&mut self.bill, id);
            let copies = Copies::of_column(self.world, id, of, changes);
            copies.add_to(&mut self.chain);
            self.add(List::Component, view.column().info().stable_name, Box::new(copies));
        }
    }

    /// How relation `id` differs, with positions for payloads. `payload` gives that at a position, if an edge is there.
    fn edges<'e>(
        &mut self,
        id: usize,
        graph: &'e Graph,
        payload: &dyn Fn(usize) -> Option<&'e dyn Value>,
        is_inert: bool,
    ) -> Changes<Ends, usize> {
        let Self { known, turnover, header, seat, .. } = *self;
        let (had, is_included) = (&known.relations[id], self.choice.has_type(List::Relation, id));
        let includes = &|entity| is_included && turnover.includes(&known.alive, entity);
        let wanted = &Wanted { graph, payload: &|at| payload(at), includes };
        let (changes, update) = if !is_included {
            had.compare(wanted, &mut had.positions(), known.followed)
        } else if had.included && self.has_all_marks {
            // An edge also comes and goes with an end that the reader starts or stops to include.
            let ends = header.spawned.iter().chain(&header.despawned);
            let moved = ends.flat_map(|&end| graph.around(Side::Source, end).chain(graph.around(Side::Target, end)));
            let unmarked = (!is_inert).then(|| had.positions()).into_iter().flatten();
            had.compare(wanted, &mut seat.edges[id].indices().chain(moved).chain(unmarked), true)
        } else if self.choice.lists_entities() {
            let sources = known.alive.indices().map(|index| known.entity(index)).chain(header.spawned.iter().copied());
            let outgoing = sources.flat_map(|source| graph.around(Side::Source, source));
            had.compare(wanted, &mut had.positions().chain(outgoing), known.followed)
        } else {
            let beyond = had.positions().filter(|&at| at >= graph.edges.len());
            had.compare(wanted, &mut (0..graph.edges.len()).chain(beyond), known.followed)
        };
        self.learned.relations.push((id, update));
        changes
    }
}

/// An entry for each entity in these words of blocks.
fn entries(world: &WorldState, words: &[(usize, u64)]) -> Vec<(Entity, Hole)> {
    let mut entries = Vec::with_capacity(words.iter().map(|(_, word)| word.count_ones() as usize).sum());
    for &(block, word) in words {
        entries.extend(indices(block, word).map(|index| (world.entities.at(index), Hole::at(0))));
    }
    entries
}

fn blocks_of(set: &Bits) -> impl Iterator<Item = usize> {
    set.words().map(|(block, _)| block)
}

/// The blocks that the summaries of both sets admit.
fn blocks_in_both(a: &Bits, b: &Bits) -> impl Iterator<Item = usize> {
    let mut walk = Walk::default();
    core::iter::from_fn(move || walk.next(a.tops(), |level, at| a.level(level, at) & b.level(level, at)))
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
        let is_known = self.known.followed && self.known.resources[id] == cell.version();
        if !is_known && self.choice.has_type(List::Resource, id) {
            let value = cell.value().get::<T>();
            self.chain.value(value);
            self.add(List::Resource, self.world.catalog.resources[id].stable_name, Box::new(value.clone()));
        }
    }

    fn relation(&mut self, id: usize) {
        let (edges, info) = (self.world.edges::<T>(id), &self.world.catalog.relations[id]);
        let payload = |at: usize| Some(edges.payloads().get(at)?.as_ref()? as &dyn Value);
        let found = self.edges(id, &edges.graph, &payload, info.inertia.is_inert());
        if !found.is_empty() {
            let [added, changed] = [found.added, found.changed]
                .map(|list| list.iter().map(|&(ends, at)| (ends, edges.payload(at).clone())).collect());
            let changes = Changes { added, changed, removed: found.removed };
            changes.bill_edges(&mut self.bill, self.world, id);
            self.chain.changes(&changes, &());
            self.add(List::Relation, info.stable_name, Box::new(changes));
        }
    }
}
