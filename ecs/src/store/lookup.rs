//! Finds a component by an entity's id.

#![forbid(unsafe_code)]

use super::{Declared, Has, Store};
use crate::change::Mut;
use crate::component::Component;
use crate::entity::Entity;

/// A value at the index of an id that is current belongs to a living entity.
impl<W: Declared> Store<W> {
    #[inline(always)]
    pub(crate) fn has<T>(&self, entity: Entity) -> bool
    where
        W: Has<T>,
    {
        self.state().holds(self.view::<T>(), entity)
    }

    /// # Panics
    /// If the component is split.
    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, entity: Entity) -> Option<&T>
    where
        W: Has<T>,
    {
        if self.state().entities.is_current(entity) { self.column().get(entity.slot()) } else { None }
    }

    #[inline(always)]
    pub(crate) fn copied<T: Component + Copy>(&self, entity: Entity) -> Option<T>
    where
        W: Has<T>,
    {
        if self.state().entities.is_current(entity) { self.column().lend(entity.slot(), |&value| value) } else { None }
    }

    /// # Panics
    /// If the component is split.
    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>>
    where
        W: Has<T>,
    {
        if self.state().entities.is_current(entity) { self.column_mut().get_mut(entity.slot()) } else { None }
    }
}
