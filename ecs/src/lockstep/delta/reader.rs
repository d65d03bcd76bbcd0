//! What a reader of deltas remembers, and the observers that a world keeps for it.

use super::{Ends, Fingerprint};
use crate::bits::Bits;
use crate::change::{Role, Watch};
use crate::lockstep::budget::{ALLOWANCE, Account};
use crate::world::Core;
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
    /// Whether the world's observers have followed every write since that delta.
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

/// The positions of two observers in a column: of writes, and of insertions.
type Positions = [usize; 2];

/// Observers in each listed column, lent to one reader at a time.
struct Seat {
    reader: Weak<()>,
    positions: Box<[Positions]>,
}

/// A world's state as a source of deltas and as a replica.
pub(crate) struct Replication {
    seats: Vec<Seat>,
    pub(super) applied: Progress,
    /// Whether the last delta left any entity.
    pub(super) populated: bool,
    pub(super) account: Account,
    /// A setting, which also holds for saves.
    pub(crate) allowance: u64,
}

impl Default for Replication {
    fn default() -> Self {
        let (seats, applied, account) = Default::default();
        Self { seats, applied, populated: false, account, allowance: ALLOWANCE }
    }
}

impl Replication {
    /// The part of a restore that concerns deltas: the readers must start afresh.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.seats.iter_mut().for_each(|seat| seat.reader = Weak::new());
        (self.applied, self.populated) = (other.applied, other.populated);
        self.account.copy_from(&other.account);
    }
}

impl Core {
    /// The positions of the reader's observers in each listed column. A reader that is new to this
    /// world gets some, with every value pending.
    pub(super) fn observers_of(&mut self, known: &mut Known) -> Box<[Positions]> {
        let (seats, columns) = (&mut self.replication.seats, &mut self.storage.columns);
        for seat in seats.iter().filter(|seat| seat.reader.strong_count() == 0) {
            for (column, positions) in columns.iter_mut().zip(&seat.positions) {
                positions.iter().for_each(|&at| column.tracker.observers[at].get_mut().role = Role::Asleep);
            }
        }
        if let Some(seat) = seats.iter().find(|seat| seat.reader.as_ptr() == Arc::as_ptr(&known.token)) {
            return seat.positions.clone();
        }
        let free = seats.iter().position(|seat| seat.reader.strong_count() == 0).unwrap_or_else(|| {
            let positions = columns.iter_mut().take_while(|column| !column.info.marks_edges).map(|column| {
                let positions = [Watch::Changed(0), Watch::Added]
                    .map(|watch| column.tracker.observe(column.info, watch, Role::Asleep, None));
                column.tracker.grow(column.present.blocks());
                column.finish_setup();
                positions
            });
            seats.push(Seat { reader: Weak::new(), positions: positions.collect() });
            seats.len() - 1
        });
        for (column, positions) in columns.iter_mut().zip(&seats[free].positions) {
            positions.iter().for_each(|&at| column.tracker.show_all(at, &column.present));
        }
        // A new token frees the reader's seat in any other world, which stops being true now.
        (known.token, known.followed) = (Arc::new(()), false);
        seats[free].reader = Arc::downgrade(&known.token);
        seats[free].positions.clone()
    }
}
