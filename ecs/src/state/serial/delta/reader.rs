//! What a reader of deltas remembers, and the subscribers that a world keeps for it.

use super::Fingerprint;
use super::choice::Choice;
use super::edges::KnownEdges;
use crate::base::bits::{Bits, Marks};
use crate::base::cell::Erased;
use crate::base::epochs::Epochs;
use crate::change::{Role, Watch};
use crate::entity::Entity;
use crate::state::serial::budget::Account;
use crate::state::serial::document::List;
use crate::store::WorldState;
use alloc::boxed::Box;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

/// What one replica has been told, for [`World::delta`](crate::World::delta). A new one knows
/// nothing, so its first delta has the whole world, or all of it that the reader [includes](Self::include_only).
///
/// It is no part of the world: it stays out of snapshots, checksums and saves, and after a restore or
/// a load its next delta has every value.
pub struct DeltaReader<W> {
    pub(super) known: Known,
    pub(super) choice: Choice,
    world: PhantomData<fn(W) -> W>,
}

impl<W> Default for DeltaReader<W> {
    fn default() -> Self {
        Self { known: Known::default(), choice: Choice::default(), world: PhantomData }
    }
}

impl<W> fmt::Debug for DeltaReader<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeltaReader").field("next", &self.known.progress.number).finish_non_exhaustive()
    }
}

/// How far a sequence of deltas has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The number of the next delta.
    pub(super) number: u64,
    /// How many blocks of indices the deltas so far have paid for.
    pub(super) blocks: usize,
    pub(super) fingerprint: Fingerprint,
}

/// What a reader included of the world as of its last delta, without the values.
#[derive(Default)]
pub(super) struct Known {
    token: Arc<()>,
    /// Whether the world's subscribers have followed every write since that delta.
    pub(super) followed: bool,
    pub(super) progress: Progress,
    pub(super) account: Account,
    /// Those of the world's entities.
    pub(super) epochs: Epochs,
    pub(super) alive: Bits,
    pub(super) generations: Vec<u32>,
    /// By component.
    pub(super) present: Vec<Bits>,
    /// The version of each resource; zero for one that was excluded.
    pub(super) resources: Vec<u64>,
    pub(super) relations: Vec<KnownEdges>,
}

impl Known {
    /// The entity at an index that is alive.
    pub(super) fn entity(&self, index: usize) -> Entity {
        Entity::new(index, self.generations[index])
    }
}

/// What a world notes for one reader at a time.
pub(super) struct Seat {
    reader: Weak<()>,
    /// The positions of two subscribers in each listed column: of writes and removals, and of insertions.
    pub(super) subscribers: Box<[[usize; 2]]>,
    /// By relation, the positions at which an edge was added, written or removed.
    pub(super) edges: Box<[Marks]>,
    /// False once a shrink, or a delta that panicked, may have dropped marks of edges and removals.
    is_complete: bool,
}

impl Seat {
    /// The column and the position of each subscriber.
    fn each(&self) -> impl Iterator<Item = (usize, usize)> {
        self.subscribers.iter().enumerate().flat_map(|(id, both)| both.map(|at| (id, at)))
    }

    fn is_free(&self) -> bool {
        self.reader.strong_count() == 0
    }
}

/// A world's state as a source of deltas and as a replica.
#[derive(Default)]
pub(super) struct Replication {
    seats: Vec<Seat>,
    pub(super) applied: Progress,
    /// Whether the last delta left any entity but the replica's own.
    pub(super) populated: bool,
    pub(super) account: Account,
}

impl Replication {
    pub(super) fn of(place: &mut Option<Erased>) -> &mut Self {
        place.get_or_insert_with(|| Erased::new(Self::default())).get_mut()
    }
}

impl WorldState {
    /// The part of a restore that concerns deltas: the readers must start afresh.
    pub(crate) fn copy_replication(&mut self, other: &Self) {
        if self.replication.is_some() || other.replication.is_some() {
            let (ours, unused) = (Replication::of(&mut self.replication), Replication::default());
            let theirs = other.replication.as_ref().map_or(&unused, Erased::get);
            ours.seats.iter_mut().for_each(|seat| seat.reader = Weak::new());
            (ours.applied, ours.populated) = (theirs.applied, theirs.populated);
            ours.account.copy_from(&theirs.account);
        }
    }

    /// The part of a shrink that concerns deltas.
    pub(crate) fn note_shrink(&mut self) {
        if let Some(replication) = &mut self.replication {
            for seat in &mut replication.get_mut::<Replication>().seats {
                seat.edges.fill_with(Marks::default);
                seat.is_complete = false;
            }
        }
    }

    pub(super) fn seat(&self, number: usize) -> &Seat {
        &self.replication.as_ref().expect("a seat was taken").get::<Replication>().seats[number]
    }

    /// The number of the reader's seat. A reader that is new to this world gets one whose subscribers are asleep.
    pub(super) fn seat_of(&mut self, known: &mut Known) -> usize {
        let (seats, storage) = (&mut Replication::of(&mut self.replication).seats, &mut self.storage);
        for (id, at) in seats.iter().filter(|seat| seat.is_free()).flat_map(Seat::each) {
            storage.tracker_mut(id).0.subscribers[at].role = Role::Asleep;
        }
        if let Some(number) = seats.iter().position(|seat| seat.reader.as_ptr() == Arc::as_ptr(&known.token)) {
            return number;
        }
        let free = seats.iter().position(Seat::is_free).unwrap_or_else(|| {
            let listed = storage.columns().iter().take_while(|column| !column.info().marks_edges).count();
            let subscribe = |id| {
                storage.view(id).follow();
                [Watch::Changed(0), Watch::Added].map(|watch| storage.subscribe(id, watch, Role::Asleep, None))
            };
            let subscribers = (0..listed).map(subscribe).collect();
            let edges = self.relations.iter().map(|_| Marks::default()).collect();
            seats.push(Seat { reader: Weak::new(), subscribers, edges, is_complete: false });
            seats.len() - 1
        });
        // A new token frees the reader's seat in any other world, which stops being true now.
        (known.token, known.followed) = (Arc::new(()), false);
        seats[free].reader = Arc::downgrade(&known.token);
        free
    }

    /// Hands out all marks, and starts a look of a seat's subscribers. Those of an excluded component sleep, and wake
    /// with every value pending. Tells whether the seat has all marks since its last look.
    pub(super) fn begin_delta(&mut self, number: usize, known: &Known, choice: &Choice) -> bool {
        let seats = &mut Replication::of(&mut self.replication).seats;
        for (id, edges) in self.relations.iter_mut().enumerate() {
            let written = edges.graph_mut().follow();
            written.sharpen();
            seats.iter_mut().filter(|seat| !seat.is_free()).for_each(|seat| seat.edges[id].union(written));
            written.clear();
        }
        for (id, at) in seats[number].each() {
            self.storage.hand_out(id);
            let (tracker, values) = self.storage.tracker_mut(id);
            let subscriber = &mut *tracker.subscribers[at];
            if !choice.has_type(List::Component, id) {
                subscriber.role = Role::Asleep;
                subscriber.pending.clear();
            } else if subscriber.role == Role::Asleep {
                subscriber.start_over(values);
            }
            if subscriber.previous.is_some() && choice.lists_entities() {
                // What the replica lacks is neither compared nor copied, until it enters.
                subscriber.pending.discard(|block, word| word & !known.alive.word(block));
            }
            subscriber.begin(values);
        }
        core::mem::take(&mut seats[number].is_complete)
    }

    /// Takes all that a seat has noted as seen. Comparing subscribers clone here, also for the entities that `entered`.
    pub(super) fn end_delta(&mut self, number: usize, entered: &[Entity]) {
        let seat = &mut Replication::of(&mut self.replication).seats[number];
        for (id, at) in seat.each() {
            let (tracker, values) = self.storage.tracker_mut(id);
            let subscriber = &mut *tracker.subscribers[at];
            if subscriber.previous.is_some() && subscriber.role != Role::Asleep {
                entered.iter().for_each(|entity| subscriber.pending.insert(entity.slot()));
            }
            subscriber.end(values);
        }
        seat.edges.iter_mut().for_each(Marks::clear);
        seat.is_complete = true;
    }
}
