//! Rollback and checksums in a large world of which a part changes. All cases are `steady`.
//!
//! Each setup spawns `mover(i)` for `i` below the population. A *frame* adds 1 to the `y` of the positions of
//! [`Change::of`]. Each checksum is the sum of `Position::bits` in the world.

use super::shuffled;

/// Which entities a frame writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// All of them, in a loop.
    All,
    /// 1,000 neighbours from the middle on, by id.
    Near,
    /// 1,000 random ones, by id.
    Scattered,
}

impl Change {
    /// Picks among the entities; `None` stands for all.
    pub fn of<T: Copy>(self, entities: &[T]) -> Option<Vec<T>> {
        match self {
            Self::All => None,
            Self::Near => Some(entities[entities.len() / 2..][..1000].to_vec()),
            Self::Scattered => Some(shuffled(entities.to_vec())[..1000].to_vec()),
        }
    }
}

/// A workload's name for each kind of change.
pub type Named = [(&'static str, Change); 3];

const fn named([all, near, scattered]: [&'static str; 3]) -> Named {
    [(all, Change::All), (near, Change::Near), (scattered, Change::Scattered)]
}

/// How many frames a rollback undoes, and how many snapshots a ring has.
pub const FRAMES: usize = 8;
/// The population of [`REPLAY`].
pub const PLAYED: usize = 100_000;
/// The population of the others.
pub const LARGE: usize = 1_000_000;

/// Setup: also a snapshot. Op: restore it, and then play [`FRAMES`] frames with a snapshot of its own after each.
pub const REPLAY: Named = named(["rollback_8_all", "rollback_8_near", "rollback_8_scattered"]);
/// Setup: also [`FRAMES`] snapshots. Op: a frame, and a snapshot into the oldest.
pub const RING: Named = named(["ring_1m_all", "ring_1m_near", "ring_1m_scattered"]);
/// Setup: also a snapshot. Op: a frame, and restore the snapshot.
pub const UNDO: Named = named(["undo_1m_all", "undo_1m_near", "undo_1m_scattered"]);
/// Op: a frame, and a hash of the world, which goes to `black_box`.
pub const REHASH: Named = named(["rehash_1m_all", "rehash_1m_near", "rehash_1m_scattered"]);
