//! Removing components and despawning entities.

#![forbid(unsafe_code)]

use super::reaction::Reacting;
use super::{Bundle, BundleInfo, Declared, Has, Observers, Store, Watcher, WorldState};
use crate::base::bits::{OneBit, lowest, ones};
use crate::component::Component;
use crate::entity::{Entity, Error};

impl<W: Declared> Store<W> {
    pub(super) const fn is_removal_observed(id: usize) -> bool {
        Watcher::any(W::__OBSERVERS.removals, id)
    }

    /// Runs the observers, and then does as [`Store::detach`].
    #[inline(always)]
    fn detach_and_react<T: Component>(&mut self, entity: Entity, keeps: bool) -> (Option<T>, Result<(), Error>)
    where
        W: Has<T>,
    {
        if const { !Self::is_removal_observed(W::ID) } {
            return (self.detach(entity, keeps), Ok(()));
        }
        let call = Reacting(self);
        call.0.state_mut().observe_removals(W::__OBSERVERS, entity, |id| id == W::ID);
        (call.0.detach(entity, keeps), call.finish())
    }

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
        if !self.has::<T>(entity) {
            return Err(self.state().absence(entity, W::ID));
        }
        self.detach_and_react::<T>(entity, false).1
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity) -> Option<T>
    where
        W: Has<T>,
    {
        if !self.has::<T>(entity) || self.column_mut::<T>().is_pinned(entity.slot()) {
            return None;
        }
        self.detach_and_react(entity, true).0
    }

    pub(crate) fn remove_bundle<B: Bundle<W>>(&mut self, entity: Entity) -> Result<(), Error> {
        self.state().entities.check(entity)?;
        let call = Reacting(self);
        call.0.state_mut().remove_all(W::__OBSERVERS, entity, BundleInfo::of::<W, B>().ids());
        call.finish()
    }

    #[inline(always)]
    pub(crate) fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.state().entities.check(entity)?;
        if const { W::__OBSERVERS.removals.is_empty() } {
            self.state_mut().despawn(entity, const { W::CATALOG.stride() }, Observers::NONE);
            return Ok(());
        }
        let call = Reacting(self);
        call.0.state_mut().despawn_with_followers(entity, W::__OBSERVERS);
        call.finish()
    }

    /// Despawns every entity, by ascending index. Commands wait for the end, so that what they spawn cannot prolong it.
    pub(crate) fn clear(&mut self) {
        let call = Reacting(self);
        call.0.state_mut().clear(W::__OBSERVERS);
        _ = call.finish();
    }
}

impl WorldState {
    /// Removes what a living entity has in these columns, after all their observers and then all their hooks have run.
    fn remove_all(&mut self, observers: &Observers, entity: Entity, ids: &[usize]) {
        self.observe_removals(observers, entity, |id| ids.contains(&id));
        for &id in ids {
            self.catalog.behaviours[id].hooks.inspect(|hooks| hooks.removing(self, id, entity));
        }
        ids.iter().for_each(|&id| self.evict(id, entity));
    }

    /// [`Behaviour::evict`](super::catalog::Behaviour::evict) for a component.
    pub(super) fn evict_value<W: Has<T>, T: Component>(&mut self, _: usize, entity: Entity) {
        self.typed_mut::<W>().column_mut::<T>().remove(entity, false);
    }

    /// Removes what a living entity has in a column, if anything. Readers are told, and no hook runs.
    #[inline(always)]
    pub(crate) fn evict(&mut self, id: usize, entity: Entity) {
        (self.catalog.behaviours[id].evict)(self, id, entity);
    }

    /// Despawns a living entity and then, breadth first, those that its relations take with it.
    /// `stride` is that of the catalog, for the caller to pass as a constant.
    #[inline(always)]
    fn despawn(&mut self, entity: Entity, stride: usize, observers: &Observers) {
        if self.despawns_reach_further || !observers.removals.is_empty() {
            self.despawn_with_followers(entity, observers);
        } else {
            self.dismantle(entity, stride);
        }
    }

    #[inline(never)]
    fn despawn_with_followers(&mut self, first: Entity, observers: &Observers) {
        let mut state = scopeguard::guard(self, |state| state.doomed.clear());
        let (mut next, stride) = (Some(first), state.storage.stride());
        while let Some(entity) = next {
            if state.entities.contains(entity) {
                state.observe_removals(observers, entity, |_| true);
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

    /// Despawns a living entity that no hook or observer has heard of, and takes no other with it.
    #[cold]
    pub(crate) fn withdraw(&mut self, entity: Entity) {
        self.dismantle(entity, self.storage.stride());
        self.doomed.clear();
    }

    /// Frees an id that a `Spawner` has promised. It stays dead.
    #[cold]
    pub(crate) fn forgo(&mut self, unborn: Entity) {
        self.entities.activate(unborn.slot() / 64, OneBit::of(unborn.slot()).mask(), 1);
        self.entities.free(unborn.slot());
    }

    fn clear(&mut self, observers: &Observers) {
        let is_unheard = !self.despawns_reach_further && observers.removals.is_empty();
        for block in 0..self.entities.alive.blocks() {
            if is_unheard && self.storage.remove_plain_block(block) {
                ones(self.entities.alive.word(block)).for_each(|bit| self.free(block * 64 + bit));
            }
            while let word @ 1.. = self.entities.alive.word(block) {
                self.despawn(self.entities.at(block * 64 + lowest(word)), self.storage.stride(), observers);
            }
        }
    }
}
