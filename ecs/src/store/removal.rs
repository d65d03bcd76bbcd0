//! Removing components and despawning entities.

#![forbid(unsafe_code)]

use super::{Declared, Has, Store, WorldState};
use crate::base::bits::{lowest, ones};
use crate::component::Component;
use crate::entity::{Entity, Error};

impl<W: Declared> Store<W> {
    /// Runs the hook, and removes a value that is present. The log gets it, or else the caller if it `keeps` it.
    #[inline(always)]
    fn detach<T: Component>(&mut self, entity: Entity, keeps: bool) -> Option<T>
    where
        W: Has<T>,
    {
        if let Some(hooks) = const { W::CATALOG.behaviours[W::ID].hooks } {
            hooks.removing(self.state_mut(), W::ID, entity);
        }
        self.column_mut().remove(entity, keeps)
    }

    #[inline(always)]
    pub(crate) fn remove<T: Component>(&mut self, entity: Entity) -> Result<(), Error>
    where
        W: Has<T>,
    {
        if !self.state().holds(self.view::<T>(), entity) {
            return Err(self.state().absence(entity, W::ID));
        }
        self.detach::<T>(entity, false);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity) -> Option<T>
    where
        W: Has<T>,
    {
        if !self.state().holds(self.view::<T>(), entity) || self.column_mut::<T>().is_pinned(entity.slot()) {
            return None;
        }
        self.detach(entity, true)
    }

    #[inline(always)]
    pub(crate) fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.state_mut().despawn(entity, const { W::CATALOG.stride() })
    }
}

impl WorldState {
    /// [`Behaviour::evict`](super::catalog::Behaviour::evict) for a component.
    pub(super) fn evict_value<W: Has<T>, T: Component>(&mut self, _: usize, entity: Entity) {
        self.typed_mut::<W>().column_mut::<T>().remove(entity, false);
    }

    /// Removes what a living entity has in a column, if anything. Readers are told, and no hook runs.
    #[inline(always)]
    pub(crate) fn evict(&mut self, id: usize, entity: Entity) {
        (self.catalog.behaviours[id].evict)(self, id, entity);
    }

    /// Despawns an entity and then, breadth first, those that its relations take with it.
    /// `stride` is that of the catalog, for the caller to pass as a constant.
    #[inline(always)]
    fn despawn(&mut self, entity: Entity, stride: usize) -> Result<(), Error> {
        self.entities.check(entity)?;
        if self.despawns_reach_further {
            self.despawn_with_followers(entity);
        } else {
            self.dismantle(entity, stride);
        }
        Ok(())
    }

    #[inline(never)]
    fn despawn_with_followers(&mut self, first: Entity) {
        let mut state = scopeguard::guard(self, |state| state.doomed.clear());
        let (mut next, stride) = (Some(first), state.storage.stride());
        while let Some(entity) = next {
            if state.entities.contains(entity) {
                if state.has_remove_hooks {
                    state.run_remove_hooks(entity, stride);
                }
                state.dismantle(entity, stride);
            }
            next = state.doomed.pop_front();
        }
    }

    /// Runs the hooks of a living entity while it is whole.
    fn run_remove_hooks(&mut self, entity: Entity, stride: usize) {
        for word in 0..stride {
            for id in ones(self.storage.columns_in(entity.slot() / 64, word, stride)).map(|bit| word * 64 + bit) {
                self.catalog.behaviours[id].hooks.inspect(|hooks| hooks.removing(self, id, entity));
            }
        }
    }

    /// Removes all that a living entity has, and ends its life.
    #[inline(always)]
    fn dismantle(&mut self, entity: Entity, stride: usize) {
        for word in 0..stride {
            if let others @ 1.. = self.storage.remove_plain_values(entity.slot(), word, stride) {
                core::hint::cold_path();
                self.evict_all(word, others, entity);
            }
        }
        self.free(entity.slot());
    }

    #[inline(never)]
    fn evict_all(&mut self, word: usize, columns: u64, entity: Entity) {
        ones(columns).for_each(|bit| self.evict(word * 64 + bit, entity));
    }

    /// Ends the life of an entity that has nothing left.
    #[inline(always)]
    pub(crate) fn free(&mut self, index: usize) {
        if self.entities.free(index) && !self.with_history.is_empty() {
            self.forget_history(index / 64);
        }
    }

    /// Despawns every entity, by ascending index.
    pub(crate) fn clear(&mut self) {
        for block in 0..self.entities.alive.blocks() {
            while let word @ 1.. = self.entities.alive.word(block) {
                _ = self.despawn(self.entities.at(block * 64 + lowest(word)), self.storage.stride());
            }
        }
    }
}
