//! Writing some components and finding out which changed.
//!
//! An *observer* of `T` passes [`observe`] the sum of [`Value::value`] over every `T` that changed
//! since it last ran (in one call or many). Every setup here ends by running the observers once, so
//! that the spawn is consumed, and then makes its [`Driver`]. Every checksum is [`take_observed`].
//! All cases are `steady`.

use super::shuffled;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The size and pattern of a workload's writes.
#[derive(Clone, Copy)]
pub struct Delta {
    /// The workload's name.
    pub name: &'static str,
    /// The population; a multiple of `writes`.
    pub entities: usize,
    /// Entities written in one call of [`Driver::write`].
    pub writes: usize,
    /// Whether those are spread at random, or follow the order of spawning.
    pub scattered: bool,
}

const fn in_sequence(name: &'static str, entities: usize, writes: usize) -> Delta {
    Delta { name, entities, writes, scattered: false }
}

const fn scattered(name: &'static str, entities: usize, writes: usize) -> Delta {
    Delta { name, entities, writes, scattered: true }
}

/// One percent changes; see [`sparse`].
pub const SPARSE_10K: Delta = in_sequence("sparse_delta_10k", 10_000, 100);
/// The same writes in a hundred times the population.
pub const SPARSE_1M: Delta = in_sequence("sparse_delta_1m", 1_000_000, 100);
/// The same, with a cache miss for each write.
pub const SPARSE_1M_SCATTERED: Delta = scattered("sparse_delta_1m_scattered", 1_000_000, 100);
/// The scale that Bevy states as its goal.
pub const SPARSE_4M5: Delta = scattered("sparse_delta_4m5_scattered", 4_500_000, 5_000);
/// The curve of cost against the changed share.
pub const SHARES: [Delta; 5] = [
    scattered("changed_share_0.01%", 100_000, 10),
    scattered("changed_share_0.1%", 100_000, 100),
    scattered("changed_share_1%", 100_000, 1_000),
    scattered("changed_share_10%", 100_000, 10_000),
    scattered("changed_share_100%", 100_000, 100_000),
];

/// The workloads with one observed component.
///
/// Setup: entities with `Health { hp: 0 }` alone, and one observer of it.
/// Op: one [`Driver::write`] of `Health`, by id; then the observer runs.
pub fn sparse() -> impl Iterator<Item = Delta> {
    [SPARSE_10K, SPARSE_1M, SPARSE_1M_SCATTERED, SPARSE_4M5].into_iter().chain(SHARES)
}

/// Setup: `actor`s, and one observer each of `Position`, `Health` and `Mana`.
/// Op: one [`Driver::write`] of each, in that order and from one driver; then the observers run.
pub const THREE_OBSERVERS: [Delta; 2] =
    [in_sequence("three_observers_10k", 10_000, 100), in_sequence("three_observers_100k", 100_000, 100)];

/// The cost of a write, and the number of observers that it is measured with.
///
/// Setup: as in [`sparse`], with that many observers. Op: one [`Driver::write`], and nothing else.
/// The observers run once more just before the checksum.
pub const WATCHED_WRITES: [(Delta, usize); 2] =
    [(in_sequence("write_with_1_observer", 10_000, 100), 1), (in_sequence("write_with_50_observers", 10_000, 100), 50)];

/// Setup: as in [`sparse`], with [`ALL_CHANGED_ENTITIES`]; it ends with [`take_observed`], as it has
/// no driver. Op: a loop does `hp = hp.wrapping_add(1)` on all; then the observer runs.
pub const ALL_CHANGED: &str = "all_changed_10k";
/// The population of [`ALL_CHANGED`].
pub const ALL_CHANGED_ENTITIES: usize = 10_000;

/// Our ways of detecting changes, side by side; no peer runs it. As [`sparse`], with a component of
/// two `i32`s of which the first is written.
pub const DETECTORS: Delta = scattered("detectors_100k", 100_000, 1_000);
/// `footprint`. Build: the setup of [`DETECTORS`] and one op, without the driver.
pub const DETECTORS_HEAP: &str = "detectors_heap";

/// A component that these workloads write and observe.
pub trait Value: Copy + PartialEq + Send + Sync + 'static {
    /// A component that holds `value`.
    fn new(value: i32) -> Self;
    /// What it holds.
    fn value(&self) -> i64;
}

/// A cursor that rotates through the entities. One call never names an entity twice.
pub struct Driver<E> {
    ids: Vec<E>,
    writes: usize,
    cursor: usize,
    stamp: i32,
}

impl<E: Copy> Driver<E> {
    /// Takes the ids in order of spawning, and forgets what observers have seen so far.
    pub fn new(delta: Delta, ids: Vec<E>) -> Self {
        assert_eq!(ids.len(), delta.entities);
        take_observed();
        Self { ids: if delta.scattered { shuffled(ids) } else { ids }, writes: delta.writes, cursor: 0, stamp: 0 }
    }

    /// Calls `set` for the next entities, each with a value that differs from its last.
    #[inline(always)]
    pub fn write<T: Value>(&mut self, mut set: impl FnMut(E, T)) {
        self.stamp = self.stamp % 1_000_003 + 1;
        for (&id, value) in self.ids[self.cursor..][..self.writes].iter().zip(self.stamp..) {
            set(id, T::new(value));
        }
        self.cursor += self.writes;
        if self.cursor == self.ids.len() {
            self.cursor = 0;
        }
    }
}

static OBSERVED: AtomicU64 = AtomicU64::new(0);

/// Adds to the running total. Observers must not call it at the same time.
#[inline(always)]
pub fn observe(sum: i64) {
    OBSERVED.store(OBSERVED.load(Relaxed).wrapping_add(sum as u64), Relaxed);
}

/// Gives the running total and resets it. A library may keep the same total in a resource instead.
pub fn take_observed() -> u64 {
    OBSERVED.swap(0, Relaxed)
}
