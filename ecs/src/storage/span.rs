//! The unit in which loops see entities.

#![forbid(unsafe_code)]

use crate::base::bits::run_mask;
use crate::entity::{Entities, Entity};

/// Up to 64 entities: some of a block of indices, or of 64 rows of a group.
#[derive(Clone, Copy)]
pub struct Span<'w> {
    pub(crate) block: usize,
    pub(crate) mask: u64,
    /// The entity of each row; none for a block of indices.
    pub(crate) owners: Option<&'w [Entity]>,
}

impl<'w> Span<'w> {
    #[inline(always)]
    pub(crate) const fn block(block: usize, mask: u64) -> Self {
        Self { block, mask, owners: None }
    }

    /// The rows of a group from `64 * block` on, given their 1 to 64 entities.
    #[inline(always)]
    pub(crate) fn rows(block: usize, owners: &'w [Entity]) -> Self {
        Self { block, mask: run_mask(0, owners.len()), owners: Some(owners) }
    }

    #[inline(always)]
    pub(crate) fn is_rows(self) -> bool {
        self.owners.is_some()
    }

    /// The index of the entity at `bit`.
    #[inline(always)]
    pub(crate) fn index(self, bit: usize) -> usize {
        match self.owners {
            Some(owners) => owners[bit].slot(),
            None => self.block * 64 + bit,
        }
    }
}

/// A span that can tell the id of each of its entities.
#[derive(Clone, Copy)]
pub struct SpanEntities<'w>(pub(crate) Span<'w>, pub(crate) &'w Entities);

/// It only reads generations, which do not change during a run.
impl core::panic::RefUnwindSafe for SpanEntities<'_> {}

impl SpanEntities<'_> {
    #[inline(always)]
    pub(crate) fn at(self, bit: usize) -> Entity {
        match self.0.owners {
            Some(owners) => owners[bit],
            None => self.1.at(self.0.block * 64 + bit),
        }
    }
}
