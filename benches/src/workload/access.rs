//! Reading components by id, in random order. All cases are `steady`.
//!
//! Op: one [`Lookups::read`]; a view or query may be made once before it. Checksum: [`Lookups::total`].

use super::shuffled;

/// The size of a lookup workload.
#[derive(Clone, Copy)]
pub struct Access {
    /// The workload's name.
    pub name: &'static str,
    /// The population; a multiple of `reads`.
    pub entities: usize,
    /// Entities read in one op.
    pub reads: usize,
}

/// Setup: `mover(i)`s. Each read gives `Position::bits`.
pub const GET_ONE: Access = Access { name: "random_get_100k", entities: 100_000, reads: 100_000 };
/// Setup: `unit(i)`s. Each read gives `unit_bits`. Cases tagged `SECTOR` interleave the four components.
pub const GET_FOUR: Access = Access { name: "random_get_4_components_1m", entities: 1_000_000, reads: 10_000 };

/// A cursor that rotates through the shuffled entities.
pub struct Lookups<E> {
    ids: Vec<E>,
    reads: usize,
    cursor: usize,
    total: u64,
}

impl<E: Copy> Lookups<E> {
    /// Takes the ids in order of spawning.
    pub fn new(access: Access, ids: Vec<E>) -> Self {
        assert_eq!(ids.len(), access.entities);
        Self { ids: shuffled(ids), reads: access.reads, cursor: 0, total: 0 }
    }

    /// Calls `get` for the next entities.
    #[inline(always)]
    pub fn read(&mut self, mut get: impl FnMut(E) -> u64) {
        let sum = self.ids[self.cursor..][..self.reads].iter().map(|&id| get(id)).sum();
        self.total = self.total.wrapping_add(sum);
        self.cursor = (self.cursor + self.reads) % self.ids.len();
    }

    /// The sum of everything read so far.
    pub fn total(&self) -> u64 {
        self.total
    }
}
