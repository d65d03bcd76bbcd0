//! Rollback and checksums, against the cost of the component bytes alone. All cases are `steady`.
//!
//! Each setup spawns `unit(i)` for `i` below [`UNITS`]. Each checksum is the sum of `unit_bits`.
//! A library that passes by what was not written marks every value as written before each op.

/// The population; a unit has 40 bytes of components.
pub const UNITS: usize = 20_000;

/// Setup: also a snapshot of the world from before the spawn. Op: take a snapshot into that one,
/// reusing its memory. The checksum is of the snapshot.
pub const SNAPSHOT: &str = "snapshot_20k";
/// Setup: also take a snapshot, then set every `hp` to zero. Op: restore the snapshot.
/// The checksum is of the world.
pub const RESTORE: &str = "restore_20k";
/// Op: hash the whole world and pass the result to `black_box`. Libraries' hashes differ, so the
/// checksum is of the world.
pub const HASH: &str = "checksum_20k";
