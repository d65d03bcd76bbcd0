//! The cost of running systems, and the gain from threads.
//!
//! Each workload has a case on one thread, and one on two that is tagged `THREADS`. A library that
//! runs on rayon declares both with `steady_in_pool`.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Setup: one entity, `mover(0)`, and [`SYSTEMS`] unordered systems that each call [`trivial`] with
/// `x` of every `Position`. Op: run the schedule. Checksum: [`count_runs`] of one more run.
pub const TRIVIAL: &str = "trivial_systems_100";
/// The number of systems in [`TRIVIAL`].
pub const SYSTEMS: usize = 100;

/// Setup: [`HEAVY_ENTITIES`] `mover(i)`s and two unordered systems, `position.x = heavy(position.x)`
/// and `velocity.y = heavy(velocity.y)`, neither split over threads. Op: run the schedule.
/// Checksum: the sum of [`heavy_bits`] of those two fields.
pub const HEAVY_DISJOINT: &str = "heavy_two_disjoint_systems";
/// As [`HEAVY_DISJOINT`] with the first system only, which is split over the threads.
pub const HEAVY_PARALLEL: &str = "heavy_one_parallel_system";
/// The population of the heavy workloads.
pub const HEAVY_ENTITIES: usize = 16_384;

static COUNTING: AtomicBool = AtomicBool::new(false);
static RUNS: AtomicU64 = AtomicU64::new(0);

/// The body of a trivial system. It writes shared memory only under [`count_runs`].
#[inline(always)]
pub fn trivial(x: f32) {
    black_box(x);
    if COUNTING.load(Relaxed) {
        std::hint::cold_path();
        RUNS.fetch_add(1, Relaxed);
    }
}

/// The number of calls that `tick` makes to [`trivial`].
pub fn count_runs(tick: impl FnOnce()) -> u64 {
    COUNTING.store(true, Relaxed);
    tick();
    COUNTING.store(false, Relaxed);
    RUNS.swap(0, Relaxed)
}

/// A long chain of arithmetic. It is never inlined, so every library runs the same scalar code.
#[inline(never)]
pub fn heavy(x: f32) -> f32 {
    (0..32).fold(x, |x, _| (x * x + 1.0).sqrt())
}

/// An entity's term in the checksum of the heavy workloads.
pub fn heavy_bits(position_x: f32, velocity_y: f32) -> u64 {
    u64::from(position_x.to_bits()) + 3 * u64::from(velocity_y.to_bits())
}
