//! The rows of the report, and what each must reach.

use crate::harness::{CHANGED, FIXED, FOR_EACH, GROUPED, HINTED, SECTOR, THREADS, TUNED, UNTRACKED, USUAL};
use crate::report::Goal::{AtMost, Faster, Shown, Within};
use crate::report::{Pick, Target, row};
use crate::workload::access::{GET_FOUR, GET_ONE};
use crate::workload::battle::BATTLES;
use crate::workload::delta::{
    ALL_CHANGED, SHARES, SPARSE_1M, SPARSE_1M_SCATTERED, SPARSE_4M5, SPARSE_10K, THREE_OBSERVERS, WATCHED_WRITES,
};
use crate::workload::index::{HASHED, ORDERED};
use crate::workload::iteration::{
    CHURNED, FRAGMENTED, MATCHING_10, MATCHING_50, MATCHING_95, TRACKED_1M, TRACKED_10K, WIDE,
};
use crate::workload::observers::{OBSERVED_ADD_REMOVE, TRIGGER, TRIGGER_CHAIN};
use crate::workload::pairs::{COLLISIONS, GRAVITY};
use crate::workload::particles::PARTICLES;
use crate::workload::played::{ASSEMBLED, CHAIN, FOR_LOOP, LADEN, LADEN_HEAP, STEERING, SURVIVORS, TAGGED};
use crate::workload::relations::{DESPAWN_TARGETS, HUNT};
use crate::workload::replication::{REPLICATE, REPLICATE_VIEW};
use crate::workload::rollback::{REHASH, REPLAY, RING, UNDO};
use crate::workload::schedule::{HEAVY_DISJOINT, HEAVY_PARALLEL, TRIVIAL};
use crate::workload::snapshot::{HASH, RESTORE, SNAPSHOT};
use crate::workload::states::{IDLE_STAGE, IDLE_SYSTEMS};
use crate::workload::structure::{
    ADD_REMOVE, ADD_REMOVE_BODIES, COMPACTION, DESPAWN, DESPAWN_CROWDED, HEAP_BATCH, HEAP_SINGLE, SPAWN_BATCH,
    SPAWN_SINGLE,
};
use crate::{OURS, PLAIN};

/// Our side of a row that names no other: usual code, in the default layout, on one thread.
pub const DEFAULT: Pick =
    Pick::library("ours", OURS).without(TUNED).without(GROUPED).without(SECTOR).without(HINTED).without(THREADS);
const WITH_HINTS: Pick = Pick::library("with hints", OURS).without(TUNED).without(THREADS);
const IN_GROUP: Pick = Pick::library("grouped", OURS).with(GROUPED).without(TUNED);
const GROUP_ALLOWED: Pick = Pick::library("a group allowed", OURS).without(TUNED);
const IN_BATCHES: Pick = Pick::library("in batches", OURS).with(TUNED);
const IN_SECTOR: Pick = Pick::library("in a sector", OURS).with(SECTOR);
const TWO_THREADS: Pick = Pick::library("two threads", OURS).with(THREADS);

const BEST: Pick = Pick::peers("best");
const BEST_USUAL: Pick = Pick::peers("best usual loop").with(USUAL);
const BEST_TRACKED_USUAL: Pick = BEST_USUAL.without(UNTRACKED);
const BEST_TRACKED_TUNED: Pick = Pick::peers("best hand-tuned").with(TUNED).without(UNTRACKED);
const BEST_UNTRACKED: Pick = Pick::peers("best without tracking").with(UNTRACKED);
const BEST_DYNAMIC: Pick = Pick::peers("best that can add components").without(FIXED);
const BEVY: Pick = Pick::library("Bevy", "bevy").without(THREADS);
const BEVY_CHANGED: Pick = Pick::library("Bevy `Changed`", "bevy").with(CHANGED);
const BEVY_FOR_EACH: Pick = Pick::library("Bevy `for_each`", "bevy").with(FOR_EACH).without(UNTRACKED);
const HECS: Pick = Pick::library("hecs", "hecs").with(USUAL);
const SPARSEY_GROUP: Pick = Pick::library("sparsey's group", "sparsey").with(GROUPED).with(USUAL);
const BYTES: Pick = Pick::library("the component bytes", PLAIN);
const BY_HAND: Pick = Pick::library("a map kept by hand", PLAIN);

/// Goals in time.
pub const SPEED: &[Target] = &[
    // A whole tick
    row(BATTLES[0].0, BEST_USUAL, Faster(2.0)),
    row(BATTLES[0].0, BEST_USUAL, Faster(3.0)).ours(WITH_HINTS),
    row(BATTLES[1].0, BEST_USUAL, Faster(2.0)),
    row(BATTLES[1].0, BEST_USUAL, Faster(3.0)).ours(WITH_HINTS),
    row(BATTLES[2].0, BEST_USUAL, Faster(1.6)),
    row(BATTLES[2].0, BEST_USUAL, Faster(2.5)).ours(WITH_HINTS),
    row(BATTLES[0].0, WITH_HINTS, Within(1.1)).ours(TWO_THREADS),
    row(BATTLES[2].0, WITH_HINTS, Faster(1.4)).ours(TWO_THREADS),
    // Populations that play has mixed
    row(CHAIN.name, BEST_USUAL, Faster(1.3)),
    row(CHAIN.name, BEST_USUAL, Faster(2.5)).ours(WITH_HINTS),
    row(FOR_LOOP.name, BEST_USUAL, Faster(1.0)),
    row(TAGGED[0].name, BEST_USUAL, Faster(1.2)),
    row(TAGGED[0].name, BEST_USUAL, Faster(2.0)).ours(WITH_HINTS),
    row(TAGGED[1].name, BEST_USUAL, Faster(1.0)),
    row(TAGGED[1].name, BEST_USUAL, Faster(1.5)).ours(WITH_HINTS),
    row(TAGGED[2].name, BEST_USUAL, Faster(0.5)),
    row(TAGGED[2].name, BEST_USUAL, Faster(1.0)).ours(WITH_HINTS),
    row(TAGGED[3].name, BEST_USUAL, Faster(0.13)),
    row(TAGGED[3].name, BEST_USUAL, Faster(1.0)).ours(WITH_HINTS),
    row(STEERING[0].name, BEST_USUAL, Faster(0.7)),
    row(STEERING[0].name, BEST_USUAL, Faster(1.5)).ours(WITH_HINTS),
    row(STEERING[1].name, BEST_USUAL, Faster(0.4)),
    row(STEERING[1].name, BEST_USUAL, Faster(1.0)).ours(WITH_HINTS),
    row(SURVIVORS.name, BEST_USUAL, Faster(0.8)),
    row(ASSEMBLED.name, BEST_USUAL, Faster(1.0)),
    row(LADEN.name, BEST_USUAL, Faster(0.8)),
    // Changes
    row(SPARSE_10K.name, BEVY_CHANGED, Faster(12.0)),
    row(SPARSE_10K.name, BEST, Faster(5.0)),
    row(SPARSE_1M.name, BEVY_CHANGED, Faster(900.0)),
    row(SPARSE_1M.name, DEFAULT, Within(1.3)).versus(SPARSE_10K.name),
    row(SPARSE_1M_SCATTERED.name, BEVY_CHANGED, Faster(300.0)),
    row(SPARSE_4M5.name, BEVY_CHANGED, Faster(30.0)),
    row(THREE_OBSERVERS[0].name, BEVY_CHANGED, Faster(12.0)),
    row(THREE_OBSERVERS[1].name, BEVY_CHANGED, Faster(100.0)),
    row(ALL_CHANGED, BEVY_CHANGED, Faster(2.0)),
    // The same cost, with a tenth allowed for noise.
    row(WATCHED_WRITES[1].0.name, DEFAULT, Within(1.1)).versus(WATCHED_WRITES[0].0.name),
    row(SHARES[0].name, BEVY_CHANGED, Shown),
    row(SHARES[1].name, BEVY_CHANGED, Shown),
    row(SHARES[2].name, BEVY_CHANGED, Shown),
    row(SHARES[3].name, BEVY_CHANGED, Shown),
    row(SHARES[4].name, BEVY_CHANGED, Shown),
    // Iteration
    row(TRACKED_10K.name, BEVY_FOR_EACH, Faster(4.0)),
    row(TRACKED_10K.name, BEST_TRACKED_USUAL, Faster(4.0)),
    row(TRACKED_10K.name, BEST_TRACKED_TUNED, Faster(1.3)),
    row(TRACKED_10K.name, BEST_UNTRACKED, Shown),
    row(TRACKED_1M.name, BEST_TRACKED_USUAL, Faster(2.5)),
    row(TRACKED_1M.name, BEST_TRACKED_TUNED, Faster(1.2)),
    row(TRACKED_1M.name, BEST_UNTRACKED, Shown),
    row(MATCHING_95.name, BEST_USUAL, Faster(1.0)),
    row(MATCHING_50.name, BEST_USUAL, Faster(0.8)),
    row(MATCHING_10.name, BEST_USUAL, Shown),
    row(CHURNED.name, BEST_USUAL, Faster(1.5)),
    row(FRAGMENTED, BEST_USUAL, Faster(1.0)).ours(GROUP_ALLOWED),
    row(WIDE.name, BEST_USUAL, Faster(2.0)),
    // Structure and access
    row(SPAWN_BATCH, BEST, Faster(1.0)),
    row(SPAWN_SINGLE, BEST_DYNAMIC, Faster(3.0)),
    row(DESPAWN, BEST_DYNAMIC, Faster(1.5)),
    row(DESPAWN_CROWDED, BEST_DYNAMIC, Faster(1.5)),
    row(ADD_REMOVE, BEST, Faster(2.5)),
    row(ADD_REMOVE, BEST, Faster(2.5)).ours(IN_BATCHES),
    row(ADD_REMOVE_BODIES, BEST, Faster(2.5)),
    row(ADD_REMOVE_BODIES, BEST, Faster(2.5)).ours(IN_BATCHES),
    row(GET_ONE.name, BEST, Faster(1.1)),
    row(PARTICLES, BEVY, Faster(3.0)),
    row(GRAVITY, BEVY, Faster(2.0)),
    row(COLLISIONS, BEVY, Faster(2.0)),
    // Observers
    row(TRIGGER, BEVY, Faster(3.0)),
    row(TRIGGER_CHAIN, BEVY, Shown),
    row(OBSERVED_ADD_REMOVE, BEVY, Shown),
    // Schedules and threads
    row(TRIVIAL, BEVY, Faster(5.0)),
    row(TRIVIAL, DEFAULT, Within(1.2)).ours(TWO_THREADS),
    row(IDLE_STAGE, BEVY, Faster(10.0)),
    row(IDLE_SYSTEMS, BEVY, Faster(10.0)),
    row(HEAVY_DISJOINT, DEFAULT, Faster(1.8)).ours(TWO_THREADS),
    row(HEAVY_PARALLEL, DEFAULT, Faster(1.8)).ours(TWO_THREADS),
    // Layouts
    row(MATCHING_50.name, SPARSEY_GROUP, Faster(2.0)).ours(IN_GROUP),
    row(MATCHING_50.name, HECS, Faster(2.0)).ours(IN_GROUP),
    row(MATCHING_10.name, SPARSEY_GROUP, Faster(2.0)).ours(IN_GROUP),
    row(MATCHING_10.name, HECS, Faster(2.0)).ours(IN_GROUP),
    row(ADD_REMOVE, SPARSEY_GROUP, Faster(1.0)).ours(IN_GROUP),
    row(GET_FOUR.name, DEFAULT, Faster(1.5)).ours(IN_SECTOR),
    // Linear: ten times the records, with half as much again allowed for caches.
    row(COMPACTION[1].0, IN_SECTOR, Within(15.0)).ours(IN_SECTOR).versus(COMPACTION[0].0),
    // Relations
    row(HUNT, BEVY, Faster(1.5)),
    // The same cost among 25 times the edges, with half as much again allowed for caches.
    row(DESPAWN_TARGETS[1].0, DEFAULT, Within(1.5)).versus(DESPAWN_TARGETS[0].0),
    // Deltas: the same changes among ten times the entities and edges.
    row(REPLICATE[1].0, DEFAULT, Within(1.5)).versus(REPLICATE[0].0),
    row(REPLICATE_VIEW[1].0, DEFAULT, Within(1.5)).versus(REPLICATE_VIEW[0].0),
    // Rollback
    row(SNAPSHOT, BYTES, Within(1.5)),
    row(RESTORE, BYTES, Within(1.5)),
    row(HASH, BYTES, Within(2.0)),
    row(REPLAY[0].0, BEVY, Faster(1.0)),
    row(REPLAY[1].0, BEVY, Faster(1.0)),
    row(REPLAY[2].0, BEVY, Faster(1.0)),
    row(RING[1].0, DEFAULT, Faster(50.0)).versus(RING[0].0),
    row(RING[2].0, DEFAULT, Faster(5.0)).versus(RING[0].0),
    row(UNDO[1].0, DEFAULT, Faster(50.0)).versus(UNDO[0].0),
    row(UNDO[2].0, DEFAULT, Faster(5.0)).versus(UNDO[0].0),
    row(REHASH[1].0, DEFAULT, Faster(50.0)).versus(REHASH[0].0),
    row(REHASH[2].0, DEFAULT, Faster(5.0)).versus(REHASH[0].0),
    // Indexes
    row(HASHED[0].0, BY_HAND, Within(2.0)),
    row(HASHED[1].0, BY_HAND, Within(2.0)),
    row(HASHED[2].0, BY_HAND, Within(2.0)),
    row(ORDERED.0, BY_HAND, Within(2.0)),
];

/// Goals in heap bytes per entity.
pub const HEAP: &[Target] =
    &[row(HEAP_BATCH, HECS, AtMost(30.0)), row(HEAP_SINGLE, HECS, AtMost(30.0)), row(LADEN_HEAP, HECS, Within(1.0))];

/// Goals in allocations per steady tick.
pub const ALLOCATIONS: &[Target] = &[
    row(SPARSE_10K.name, BEVY_CHANGED, AtMost(0.0)),
    row(THREE_OBSERVERS[0].name, BEVY_CHANGED, AtMost(0.0)),
    row(TRACKED_10K.name, BEVY_FOR_EACH, AtMost(0.0)),
    row(PARTICLES, BEVY, AtMost(0.0)),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LIBRARIES, harness::Suite};

    #[test]
    fn every_target_has_a_hand_written_limit() {
        let workloads = Suite::workloads(&LIBRARIES[..1]);
        for target in [SPEED, HEAP, ALLOCATIONS].into_iter().flatten() {
            assert!(workloads.contains(&target.workload), "`{PLAIN}` has no case of {}", target.workload);
        }
    }
}
