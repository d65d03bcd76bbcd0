//! Loops over every matching entity. All cases are `steady`.

use super::{hash, shuffled};

/// A `position += velocity` workload.
///
/// Setup: the `population`. Op: `position.advance(velocity, DT)` on each entity that has both.
/// Checksum: the sum of `Position::bits` over all entities, matching or not.
#[derive(Clone, Copy)]
pub struct Movers {
    /// The workload's name.
    pub name: &'static str,
    /// What the setup spawns.
    pub population: Population,
}

/// The entities of a [`Movers`] workload. A library with fixed archetypes spawns each in its final one.
#[derive(Clone, Copy)]
pub enum Population {
    /// This many `mover`s, whose writes must be tracked: the world has an observer of `Position`,
    /// which the op does not run. Peers' loops that track nothing are tagged `UNTRACKED`.
    Tracked(usize),
    /// [`ENTITIES`] are spawned with the `Position` of `mover(i)`. Then those for which
    /// [`matches()`] holds at this percentage are given its `Velocity`, in order.
    Matching(u64),
    /// [`ENTITIES`] are spawned one by one, each in one call, as `mover(i)` with marker number
    /// `i % KINDS`. Then all of [`churned`] are despawned, and then spawned again, both in its order.
    Churned,
    /// [`ENTITIES`] are spawned as `mover(i)`, and given those of the first eight markers for which
    /// [`has_marker`] holds.
    Wide,
}

/// The size of every population but [`Population::Tracked`].
pub const ENTITIES: usize = 100_000;
/// The number of kinds in [`Population::Churned`].
pub const KINDS: usize = 8;

/// Fits in the cache.
pub const TRACKED_10K: Movers = Movers { name: "tracked_write_10k", population: Population::Tracked(10_000) };
/// Bound by memory.
pub const TRACKED_1M: Movers = Movers { name: "tracked_write_1m", population: Population::Tracked(1_000_000) };
/// Nearly all match.
pub const MATCHING_95: Movers = Movers { name: "matching_95%", population: Population::Matching(95) };
/// Half match. Also measured with the group `(Position, Velocity)`.
pub const MATCHING_50: Movers = Movers { name: "matching_50%", population: Population::Matching(50) };
/// Few match. Also measured with the group `(Position, Velocity)`.
pub const MATCHING_10: Movers = Movers { name: "matching_10%", population: Population::Matching(10) };
/// A world that has been lived in.
pub const CHURNED: Movers = Movers { name: "churned_8_kinds", population: Population::Churned };
/// The workloads whose step is [`Frame`].
pub const MOVERS: [Movers; 6] = [TRACKED_10K, TRACKED_1M, MATCHING_95, MATCHING_50, MATCHING_10, CHURNED];
/// Many kinds. Its step is [`Whole`].
pub const WIDE: Movers = Movers { name: "fragmented_256_kinds", population: Population::Wide };

/// A time step that the compiler knows.
pub trait Step {
    /// Its length.
    const DT: f32;
}

/// A step of [`DT`](super::DT).
pub struct Frame;

impl Step for Frame {
    const DT: f32 = super::DT;
}

/// A step of one, which needs no multiplication.
pub struct Whole;

impl Step for Whole {
    const DT: f32 = 1.0;
}

/// Setup: for each of the 26 markers in turn, [`PER_KIND`] entities with it and `Data(1.0)`; `Data`
/// may be in a group. Op: `data.0 *= 2.0` on all. Checksum: the sum of `Data::bits`.
pub const FRAGMENTED: &str = "fragmented_26_kinds";
/// Entities of each kind in [`FRAGMENTED`].
pub const PER_KIND: usize = 20;

/// Whether entity `i` of [`Population::Matching`] has a `Velocity`.
pub fn matches(i: usize, percent: u64) -> bool {
    hash(i as u64) % 100 < percent
}

/// The random half of [`Population::Churned`] that is replaced, in random order.
pub fn churned() -> Vec<usize> {
    let mut indices = shuffled((0..ENTITIES).collect());
    indices.truncate(ENTITIES / 2);
    indices
}

/// Whether entity `i` of [`Population::Wide`] has the marker with this number.
pub fn has_marker(i: usize, number: u32) -> bool {
    hash(i as u64) >> number & 1 == 1
}
