//! Which entities are disabled. Every world has a column for that after those that it lists. It is copied, hashed and
//! saved like any other, and leaves no trace while it is empty.

#![forbid(unsafe_code)]

use super::{Catalog, WorldState};
use crate::base::bits::{Bits, bit};
use crate::component::{Component, Formed, Single};
use crate::entity::{Entity, Error};

/// The value in that column. No world `Has` it, which would keep the compiler from inferring a world's only component.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DisabledMark;

impl Component for DisabledMark {}

impl Formed for DisabledMark {
    type Form = Single;
}

impl Catalog {
    /// The column of the disabled entities.
    #[inline(always)]
    pub(crate) const fn disabled(&self) -> usize {
        self.components.len() - 2 * self.relations.len() - 1
    }
}

impl WorldState {
    #[inline]
    pub(crate) fn disabled(&self) -> &Bits {
        self.storage.columns()[self.catalog.disabled()].present()
    }

    pub(crate) fn is_disabled(&self, entity: Entity) -> bool {
        self.holds(self.storage.view(self.catalog.disabled()), entity)
    }

    /// It does nothing to a living entity that is as it should be.
    pub(crate) fn set_disabled(&mut self, entity: Entity, disabled: bool) -> Result<(), Error> {
        self.entities.check(entity)?;
        match (self.is_disabled(entity), disabled) {
            (false, true) => _ = self.storage.column_mut(self.catalog.disabled()).insert(entity, DisabledMark),
            (true, false) => self.evict_mark(self.catalog.disabled(), entity),
            _ => {}
        }
        Ok(())
    }

    /// [`Behaviour::evict`](super::catalog::Behaviour::evict) for that column, which has no log. Every program has this
    /// code.
    pub(super) fn evict_mark(&mut self, id: usize, entity: Entity) {
        self.storage.remove_plain(id, entity.slot() / 64, bit(entity.slot()));
    }
}
