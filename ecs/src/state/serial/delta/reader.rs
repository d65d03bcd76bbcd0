//! What a reader of deltas remembers, and the subscribers that a world keeps for it.

use super::{Ends, Fingerprint};
use crate::base::bits::Bits;
use crate::base::cell::Erased;
use crate::change::{Role, Watch};
use crate::state::serial::budget::Account;
use crate::store::WorldState;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

/// What one replica has been told, for [`World::delta`](crate::World::delta). A new one knows
/// nothing, so its first delta has the whole world.
///
/// It is no part of the world: it stays out of snapshots, checksums and saves, and after a restore or
/// a load its next delta has every value.
pub struct DeltaReader<W> {
    pub(super) known: Known,
    world: PhantomData<fn(W) -> W>,
}

impl<W> Default for DeltaReader<W> {
    fn default() -> Self {
        Self { known: Known::default(), world: PhantomData }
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

pub(super) struct KnownEdge {
    /// Its place by age.
    pub(super) rank: usize,
    pub(super) serial: u64,
    /// A hash of its payload.
    pub(super) digest: Option<u64>,
}

#[derive(Default)]
pub(super) struct KnownEdges {
    /// A hash of the whole relation.
    pub(super) digest: Option<u64>,
    pub(super) edges: BTreeMap<Ends, KnownEdge>,
}

/// The world as of a reader's last delta, without the values.
#[derive(Default)]
pub(super) struct Known {
    token: Arc<()>,
    /// Whether the world's subscribers have followed every write since that delta.
    pub(super) followed: bool,
    pub(super) progress: Progress,
    pub(super) account: Account,
    pub(super) alive: Bits,
    pub(super) generations: Vec<u32>,
    /// By component.
    pub(super) present: Vec<Bits>,
    /// The version of each resource.
    pub(super) resources: Vec<u64>,
    pub(super) relations: Vec<KnownEdges>,
}

/// The positions of two subscribers in a column: of writes, and of insertions.
type Positions = [usize; 2];

/// Subscribers in each listed column, lent to one reader at a time.
struct Seat {
    reader: Weak<()>,
    positions: Box<[Positions]>,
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

    /// The positions of the reader's subscribers in each listed column. A reader that is new to this
    /// world gets some, with every value pending.
    pub(super) fn subscribers_of(&mut self, known: &mut Known) -> Box<[Positions]> {
        let (seats, storage) = (&mut Replication::of(&mut self.replication).seats, &mut self.storage);
        for (id, at) in
            seats.iter().filter(|seat| seat.reader.strong_count() == 0).flat_map(|seat| each(&seat.positions))
        {
            storage.tracker_mut(id).0.subscribers[at].role = Role::Asleep;
        }
        if let Some(seat) = seats.iter().find(|seat| seat.reader.as_ptr() == Arc::as_ptr(&known.token)) {
            return seat.positions.clone();
        }
        let free = seats.iter().position(|seat| seat.reader.strong_count() == 0).unwrap_or_else(|| {
            let listed = storage.columns().iter().take_while(|column| !column.info().marks_edges).count();
            let subscribe =
                |id| [Watch::Changed(0), Watch::Added].map(|watch| storage.subscribe(id, watch, Role::Asleep, None));
            seats.push(Seat { reader: Weak::new(), positions: (0..listed).map(subscribe).collect() });
            seats.len() - 1
        });
        // A new token frees the reader's seat in any other world, which stops being true now.
        (known.token, known.followed) = (Arc::new(()), false);
        seats[free].reader = Arc::downgrade(&known.token);
        let positions = seats[free].positions.clone();
        each(&positions).for_each(|(id, at)| self.start_over(id, at));
        positions
    }
}

/// The column and the position of each subscriber.
pub(super) fn each(positions: &[Positions]) -> impl Iterator<Item = (usize, usize)> {
    positions.iter().enumerate().flat_map(|(id, both)| both.map(|at| (id, at)))
}
