//! Ids that the user chooses: one at a time, or as a partition that spawns take theirs from.
//!
//! Tables are as long as the highest index in use, so a choice that is too far is refused.

use super::allocator::MAX_BLOCKS;
use super::registry::RETIRED;
use super::{Entities, Entity, Error};
use crate::base::bits::bit;
use core::ops::{Bound, Range, RangeBounds};

/// The highest start of a partition, and how far a chosen index may be in a world without entities.
const REACH: u32 = 1 << 22;
/// The index after the last.
const END: u32 = (MAX_BLOCKS * 64) as u32;

/// The blocks that spawns take their indices from. There is at least one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Partition {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Default for Partition {
    fn default() -> Self {
        Self { start: 0, end: MAX_BLOCKS }
    }
}

impl Partition {
    pub(crate) fn new(indices: impl RangeBounds<u32>) -> Result<Self, Error> {
        let start = match indices.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match indices.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => END,
        };
        if start > REACH {
            Err(Error::TooFar { index: start, limit: REACH })
        } else if start >= end || start % 64 != 0 || end.min(END) % 64 != 0 {
            Err(Error::BadPartition { start, end })
        } else {
            Ok(Self { start: start as usize / 64, end: end.min(END) as usize / 64 })
        }
    }

    #[inline]
    pub(crate) fn has(self, block: usize) -> bool {
        (self.start..self.end).contains(&block)
    }

    pub(crate) fn indices(self) -> Range<u32> {
        self.start as u32 * 64..self.end as u32 * 64
    }

    /// The first index and the one after the last, unless that is all of them.
    #[cfg(feature = "serde")]
    pub(crate) fn bounds(self) -> Option<(u32, u32)> {
        (self != Self::default()).then(|| (self.indices().start, self.indices().end))
    }
}

impl Entities {
    /// Checks that an id can be spawned without bringing an old one back to life.
    pub(crate) fn check_choice(&self, entity: Entity) -> Result<(), Error> {
        let limit = (u64::from(REACH) + 2 * self.len as u64).min(u64::from(END) - 1) as u32;
        if entity.index() > limit {
            return Err(Error::TooFar { index: entity.index(), limit });
        }
        let (index, next) = (entity.slot(), self.next_generation(entity.slot()));
        if next != RETIRED && self.allocator.blocks.get(index / 64).is_some_and(|it| it.free & bit(index) == 0) {
            Err(Error::Occupied { entity, holder: Entity::new(index, next) })
        } else if next == RETIRED || entity.generation() < next {
            Err(Error::Stale { entity })
        } else {
            Ok(())
        }
    }

    /// Allocates the index of an id, at which nothing lives, and gives it the id's generation.
    pub(crate) fn allocate_id(&mut self, entity: Entity, kind: usize) {
        let index = entity.slot();
        self.allocator.claim_index(index, kind);
        self.unpack(index / 64);
        if self.generation(index) != entity.generation() {
            if index >= self.generations.len() {
                self.spell_out(index / 64 + 1);
            }
            self.generations[index] = entity.generation();
        }
    }

    /// Whether it has an entity that another world may have spawned: any at all, unless it has a partition.
    #[cfg(feature = "serde")]
    pub(crate) fn has_foreign(&self) -> bool {
        let own = self.allocator.partition();
        let is_within = |first: usize| own.has(first / 64) && self.alive.summarized_blocks() <= own.end;
        self.alive.first().is_some_and(|first| own.bounds().is_none() || !is_within(first))
    }
}
