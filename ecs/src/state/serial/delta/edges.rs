//! What a reader knows of a relation, and how the relation differs from that.

use super::{Changes, Ends};
use crate::entity::Entity;
use crate::relation::Graph;
use crate::state::serial::digest::Scratch;
use crate::state::serial::value::Value;
use alloc::vec::Vec;
use hashbrown::HashTable;

/// An edge as a replica has it.
#[derive(Clone, Copy)]
struct Told {
    /// Its position in the source's graph.
    at: usize,
    ends: Ends,
    serial: u64,
    /// Rises in the order in which the replica got its edges.
    rank: u64,
    /// A hash of its payload. One that cannot be hashed counts as changed.
    digest: Option<u64>,
}

impl Told {
    fn has_payload_of(&self, other: &Self) -> bool {
        self.digest.is_some() && self.digest == other.digest
    }
}

fn hash(at: usize) -> u64 {
    let product = (at as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 32
}

/// The edges of one relation that a replica has.
#[derive(Default)]
pub(super) struct KnownEdges {
    /// Whether the reader included the relation.
    pub(super) included: bool,
    by_position: HashTable<Told>,
    next_rank: u64,
}

/// The edges of one relation that a replica should have.
pub(super) struct Wanted<'a> {
    pub(super) graph: &'a Graph,
    /// The payload at a position, if an edge is there.
    pub(super) payload: &'a dyn Fn(usize) -> Option<&'a dyn Value>,
    pub(super) includes: &'a dyn Fn(Entity) -> bool,
}

/// What a reader learns with a delta.
pub(super) struct Update {
    old: Vec<Told>,
    new: Vec<Told>,
    next_rank: u64,
}

impl KnownEdges {
    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        self.by_position.iter().map(|told| told.at)
    }

    /// Compares the edges at some positions, which may repeat. The changes have positions for payloads.
    ///
    /// If the reader has `followed` the world, an edge with a new serial was removed and added again. If not, the
    /// serials tell nothing, and the positions of all known and wanted edges must be given.
    pub(super) fn compare(
        &self,
        wanted: &Wanted<'_>,
        positions: &mut dyn Iterator<Item = usize>,
        followed: bool,
    ) -> (Changes<Ends, usize>, Update) {
        let (mut old, mut new) = self.sift(wanted, positions, followed);
        let (mut changes, mut next_rank, mut lowest_rank) = (Changes::new(), self.next_rank, 0);
        old.sort_unstable_by_key(|told| told.ends);
        old.dedup_by_key(|told| told.ends);
        new.sort_unstable_by_key(|told| told.serial);
        new.dedup_by_key(|told| told.serial);
        let mut is_gone = alloc::vec![true; old.len()];
        for edge in &mut new {
            let found = old.binary_search_by_key(&edge.ends, |told| told.ends).ok();
            found.inspect(|&at| is_gone[at] = false);
            // The replica can only add edges at the end, so one that is out of its order is added again.
            let is_in_order = |told: &Told| told.rank >= lowest_rank && changes.added.is_empty();
            match found.map(|at| &old[at]) {
                Some(told) if if followed { told.serial == edge.serial } else { is_in_order(told) } => {
                    (edge.rank, lowest_rank) = (told.rank, told.rank);
                    changes.changed.extend((!edge.has_payload_of(told)).then_some((edge.ends, edge.at)));
                }
                told => {
                    (edge.rank, next_rank) = (next_rank, next_rank + 1);
                    changes.removed.extend(told.map(|told| told.ends));
                    changes.added.push((edge.ends, edge.at));
                }
            }
        }
        changes.removed.extend(old.iter().zip(is_gone).filter_map(|(told, is_gone)| is_gone.then_some(told.ends)));
        (changes, Update { old, new, next_rank })
    }

    /// The known edges and the wanted ones, at those of the positions where they may differ.
    fn sift(
        &self,
        wanted: &Wanted<'_>,
        positions: &mut dyn Iterator<Item = usize>,
        followed: bool,
    ) -> (Vec<Told>, Vec<Told>) {
        let (mut old, mut new, mut scratch) = (Vec::new(), Vec::new(), Scratch::default());
        for at in positions {
            let before = self.by_position.find(hash(at), |told| told.at == at);
            let now = (wanted.payload)(at).and_then(|payload| {
                let edge = &wanted.graph.edges[at];
                let (ends, serial) = ((edge.source, edge.target), edge.serial);
                let is_included = (wanted.includes)(edge.source) && (wanted.includes)(edge.target);
                is_included.then(|| Told { at, ends, serial, rank: 0, digest: scratch.digest(payload).ok() })
            });
            if !(followed && before.zip(now).is_some_and(|(a, b)| a.serial == b.serial && a.has_payload_of(&b))) {
                old.extend(before);
                new.extend(now);
            }
        }
        (old, new)
    }

    pub(super) fn learn(&mut self, Update { old, new, next_rank }: Update) {
        for Told { at, .. } in old {
            _ = self.by_position.find_entry(hash(at), |told| told.at == at).map(|entry| entry.remove());
        }
        self.by_position.reserve(new.len(), |told| hash(told.at));
        for told in new {
            self.by_position.insert_unique(hash(told.at), told, |told| hash(told.at));
        }
        // A pass over the table must cost what is in it.
        if self.by_position.len() < self.by_position.capacity() / 8 {
            self.by_position.shrink_to(self.by_position.len() * 2, |told| hash(told.at));
        }
        self.next_rank = next_rank;
    }
}
