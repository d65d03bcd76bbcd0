//! Tests an id for a lookup. While no entity is hidden, that takes no more than the comparison of its generation.

#![forbid(unsafe_code)]

use super::matches::Scope;
use crate::entity::Entity;

/// The generations of a world, or none that an id can have if the query may have to pass some entity by.
#[derive(Clone, Copy)]
pub(super) struct Ids<'w> {
    generations: &'w [u32],
    /// That of the indices past their end.
    floor: u64,
}

impl<'w> Ids<'w> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(scope: &Scope<'w>) -> Self {
        // Of a branch here the optimizer would make a test in each lookup.
        let (entities, hidden) = (&scope.state.entities, scope.hidden.blocks());
        let len = entities.generations.len().saturating_sub(hidden.wrapping_neg());
        Self { generations: &entities.generations[..len], floor: (hidden as u64) << 32 | u64::from(entities.floor) }
    }

    /// Whether the id is neither stale nor passed by in the scope that these were made of.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn shows(&self, scope: &Scope<'_>, entity: Entity) -> bool {
        let is_plain = match self.generations.get(entity.slot()) {
            Some(&generation) => generation == entity.generation(),
            None => self.floor == u64::from(entity.generation()),
        };
        is_plain || {
            core::hint::cold_path();
            self.floor >> 32 != 0 && scope.state.entities.is_current(entity) && !scope.hidden.has(entity.slot())
        }
    }
}
