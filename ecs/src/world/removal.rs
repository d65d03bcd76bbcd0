//! Removing components and despawning entities.

use super::{Core, Has};
use crate::bits::ones;
use crate::cell::Defer;
use crate::storage::Site;
use crate::{Component, Entity, Error};

impl Core {
    /// Takes a present value out of a column, unless a pin keeps it. No hook runs and nothing is logged.
    ///
    /// # Safety
    /// The site is of this world, holds `T`, and has a value for the entity.
    #[inline(always)]
    unsafe fn extract<T: Component>(&mut self, site: Site, entity: Entity) -> Option<T> {
        let Site { id, place, .. } = site;
        // SAFETY: same contract; `&mut self` excludes systems.
        unsafe {
            if const { T::TRACKING.has_ledger() } {
                self.storage.view_at(id, place).book_before_write(entity.slot());
            }
            if const { T::TRACKING.compare || T::TRACKING.fields > 0 } {
                self.storage.columns[id].tracker.forget_copies(entity.slot());
            }
            self.storage.take::<T>(site, entity.slot())
        }
    }

    /// # Safety
    /// Column `id` holds `T`.
    #[inline(always)]
    unsafe fn log_removal<T>(&mut self, id: usize, entity: Entity, last: Option<T>) {
        // SAFETY: same contract; the log of a component holds these pairs.
        unsafe {
            if let Some(log) = &mut self.storage.columns.get_unchecked_mut(id).log {
                log.typed_mut::<(Entity, Option<T>)>().push((entity, last));
            }
        }
    }

    /// [`ComponentInfo::evict`](crate::storage::ComponentInfo) for a component.
    ///
    /// # Safety
    /// Column `id` holds `T`, and has a value for the entity.
    pub(crate) unsafe fn evict<T: Component>(&mut self, id: usize, entity: Entity) {
        // SAFETY: same contract.
        unsafe {
            let last = self.extract::<T>(self.catalog.site(id), entity);
            self.log_removal(id, entity, last);
        }
    }

    /// Runs the hook and extracts the value.
    ///
    /// # Safety
    /// This is the core of a `W`, and the entity is alive and has a `T`.
    #[inline(always)]
    unsafe fn detach<W: Has<T>, T: Component>(&mut self, entity: Entity) -> Option<T> {
        // SAFETY: same contract; a hook can neither move nor write components.
        unsafe {
            if let Some(hook) = const { W::CATALOG.components[W::ID].on_remove } {
                let value = self.column::<W, T>().locate::<T>(entity.slot());
                hook(self, entity, value.cast());
            }
            self.extract(const { W::CATALOG.site(W::ID) }, entity)
        }
    }

    /// # Safety
    /// This is the core of a `W`.
    #[inline(always)]
    pub(crate) unsafe fn remove<W: Has<T>, T: Component>(&mut self, entity: Entity) -> Result<(), Error> {
        // SAFETY: same contract, and the value is checked to be there.
        unsafe {
            if !self.holds(self.column::<W, T>(), entity) {
                return Err(self.absence(entity, W::ID));
            }
            let last = self.detach::<W, T>(entity);
            self.log_removal(W::ID, entity, last);
        }
        Ok(())
    }

    /// # Safety
    /// This is the core of a `W`.
    #[inline(always)]
    pub(crate) unsafe fn take<W: Has<T>, T: Component>(&mut self, entity: Entity) -> Option<T> {
        // SAFETY: same contract, and the value is checked to be there.
        unsafe {
            let column = self.column::<W, T>();
            if !self.holds(column, entity) || self.storage.is_pinned(column.place, entity.slot()) {
                return None;
            }
            let value = self.detach::<W, T>(entity);
            self.log_removal::<T>(W::ID, entity, None);
            value
        }
    }

    #[inline(always)]
    pub(crate) fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.entities.check(entity)?;
        if !self.has_remove_hooks && self.storage.forget_all(entity.slot()) {
            self.entities.free(entity.slot());
        } else {
            self.despawn_with_care(entity);
        }
        Ok(())
    }

    /// Despawns an entity and then, breadth first, those that its relations take with it.
    #[inline(never)]
    fn despawn_with_care(&mut self, first: Entity) {
        let this: *mut Self = self;
        // SAFETY: the guard only runs while unwinding, when the loop below no longer uses `self`.
        let on_panic = Defer::new(move || unsafe { (*this).doomed.clear() });
        // SAFETY: this is `self`, reborrowed so that the guard's pointer stays valid.
        let core = unsafe { &mut *this };
        let mut next = Some(first);
        while let Some(entity) = next {
            if core.entities.contains(entity) {
                core.strip(entity);
                core.entities.free(entity.slot());
            }
            next = core.doomed.pop_front();
        }
        on_panic.cancel();
    }

    /// Runs the hooks of a living entity while it is whole, and then removes all that it has.
    fn strip(&mut self, entity: Entity) {
        if self.has_remove_hooks {
            self.for_each_column_of(entity, |core, id| {
                if let Some(hook) = core.catalog.components[id].on_remove {
                    // SAFETY: the value is present, and a hook can neither move nor write components.
                    unsafe {
                        let value = core.storage.view(id).locate_bytes(entity.slot());
                        hook(core, entity, value);
                    }
                }
            });
        }
        // SAFETY: the function is the column's own, and the value is present.
        self.for_each_column_of(entity, |core, id| unsafe { (core.catalog.components[id].evict)(core, id, entity) });
    }

    #[inline]
    fn for_each_column_of(&mut self, entity: Entity, mut visit: impl FnMut(&mut Self, usize)) {
        for word in 0..self.storage.stride {
            for id in ones(self.storage.touched(entity.slot() / 64, word)).map(|bit| word * 64 + bit) {
                if self.storage.columns[id].present.has(entity.slot()) {
                    visit(self, id);
                }
            }
        }
    }

    /// Despawns every entity, by ascending index.
    pub(crate) fn clear(&mut self) {
        for block in 0..self.entities.alive.blocks() {
            while let word @ 1.. = self.entities.alive.word(block) {
                _ = self.despawn(self.entities.at(block * 64 + word.trailing_zeros() as usize));
            }
        }
    }
}
