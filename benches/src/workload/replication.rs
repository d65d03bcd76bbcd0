//! Deltas for a replica, among few and among many idle entities and edges. All cases are `steady`.
//!
//! Setup: entity `i` has `Load(i)`, and each odd one an edge with the payload `i` to the one before it; a replica has
//! been sent all this. Op: a round of changes, a delta, and applying it. Checksum: the replica's loads and payloads,
//! summed.
//!
//! Round `r`, counted from 1, changes each entity `i` of [`busy`]. It gets `Load(r)`, and its edge the payload `r`.
//! Every fourth is first despawned, and spawned again with its edge.
//!
//! In [`REPLICATE_VIEW`] the replica has only the entities of [`view`], and the edges between those.

use std::ops::Range;

/// Name and population.
pub const REPLICATE: [(&str, usize); 2] = [("replicate_100k", 100_000), ("replicate_1m", 1_000_000)];

/// Name and population.
pub const REPLICATE_VIEW: [(&str, usize); 2] = [("replicate_view_100k", 100_000), ("replicate_view_1m", 1_000_000)];

/// The 1,000 entities that are in view after a round. It swings to and fro by 50.
pub fn view(round: u64) -> Range<usize> {
    let start = round as usize % 2 * 50;
    start..start + 1000
}

/// The 100 entities that change, spread evenly, and whether each is despawned.
pub fn busy(population: usize) -> impl Iterator<Item = (usize, bool)> {
    (0..100).map(move |n| (n * (population / 100) + 1, n % 4 == 0))
}
