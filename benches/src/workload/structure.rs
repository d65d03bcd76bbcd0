//! Spawning, despawning, adding and removing, and the memory that entities take. Nothing is observed.

use super::hash;

/// The population of the spawn, despawn, and add and remove workloads.
pub const ENTITIES: usize = 10_000;

/// `fresh`. Setup: an empty world. Op: spawn `body(i)` for all `i`, by the fastest bulk call.
/// Checksum: the sum of `Position::bits`.
pub const SPAWN_BATCH: &str = "spawn_10k_batch";
/// As [`SPAWN_BATCH`], with one call per entity, nothing reserved, and each id passed to `black_box`.
pub const SPAWN_SINGLE: &str = "spawn_10k_single";

/// `fresh`. Setup: `body(i)` for all `i`. Op: despawn each by id, in order, asserting success.
/// Checksum: the sum of `Position::bits`, which is zero.
pub const DESPAWN: &str = "despawn_10k";
/// As [`DESPAWN`], in a world of 200 component types: the setup first spawns one entity for each
/// `Filler<N>` of `with_fillers!`, and those stay.
pub const DESPAWN_CROWDED: &str = "despawn_10k_200_types";

/// `round_trip`. Setup: entities with the `Position` of `mover(i)`. Add: insert `Data(1.0)` on each
/// by id, in order. Remove: remove it likewise. Sum: of `Data::bits`.
/// Cases tagged `GROUPED` have the group `(Position, Data)`.
pub const ADD_REMOVE: &str = "add_remove_10k_1_component";
/// As [`ADD_REMOVE`], on entities spawned as `body(i)`.
pub const ADD_REMOVE_BODIES: &str = "add_remove_10k_4_components";

/// Names and record counts; cases are `fresh` and tagged `SECTOR`. With fewer records, the branch
/// predictor learns where the holes are.
///
/// Setup: `mover(i)`s in the sector `(Position, Velocity)`; then those for which [`is_erased`] holds
/// are despawned. Op: compact the sector. Checksum: the sum of `Position::bits`.
pub const COMPACTION: [(&str, usize); 2] = [("compaction_100k", 100_000), ("compaction_1m", 1_000_000)];

/// Whether record `i` of [`COMPACTION`] is a hole; half are.
pub fn is_erased(i: usize) -> bool {
    hash(i as u64) & 1 == 1
}

/// `footprint`. Build: a world of [`HEAP_ENTITIES`] `mover(i)`s (24 bytes each), by the bulk call,
/// without keeping their ids. Checksum: the sum of `Position::bits`.
pub const HEAP_BATCH: &str = "heap_1m_batch";
/// As [`HEAP_BATCH`], with one call per entity and nothing reserved.
pub const HEAP_SINGLE: &str = "heap_1m_single";
/// The population of the heap workloads.
pub const HEAP_ENTITIES: usize = 1_000_000;
