//! Removing components and despawning entities.

use super::{Core, Has};
use crate::bits::{bit, ones};
use crate::cell::Defer;
use crate::storage::{Place, Site};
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
    /// Column `id` holds `T`, and has a value for the entity.
    #[inline(never)]
    unsafe fn extract_anywhere<T: Component>(&mut self, id: usize, entity: Entity) -> Option<T> {
        // SAFETY: same contract.
        unsafe { self.extract(self.catalog.site(id), entity) }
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
            let last = match self.storage.columns.get_unchecked(id).info.place {
                place @ Place::Blocks => self.extract::<T>(Site { id, place, members: &[], components: &[] }, entity),
                _ => self.extract_anywhere::<T>(id, entity),
            };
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

    /// Despawns an entity and then, breadth first, those that its relations take with it.
    /// `stride` is that of the catalog, for the caller to pass as a constant.
    #[inline(always)]
    pub(crate) fn despawn(&mut self, entity: Entity, stride: usize) -> Result<(), Error> {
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
        let this: *mut Self = self;
        // SAFETY: the guard only runs while unwinding, when the loop below no longer uses `self`.
        let on_panic = Defer::new(move || unsafe { (*this).doomed.clear() });
        // SAFETY: this is `self`, reborrowed so that the guard's pointer stays valid.
        let core = unsafe { &mut *this };
        let mut next = Some(first);
        while let Some(entity) = next {
            if core.entities.contains(entity) {
                core.run_remove_hooks(entity);
                core.dismantle(entity, core.storage.stride);
            }
            next = core.doomed.pop_front();
        }
        on_panic.cancel();
    }

    /// Runs the hooks of a living entity while it is whole.
    #[inline(always)]
    fn run_remove_hooks(&mut self, entity: Entity) {
        if !self.has_remove_hooks {
            return;
        }
        self.for_each_column_near(entity, self.storage.stride, |core, id| {
            if let Some(hook) = core.catalog.components[id].on_remove
                && core.storage.columns[id].present.has(entity.slot())
            {
                // SAFETY: the value is present, and a hook can neither move nor write components.
                unsafe {
                    let value = core.storage.view(id).locate_bytes(entity.slot());
                    hook(core, entity, value);
                }
            }
        });
    }

    /// Removes all that a living entity has, and ends its life.
    #[inline(always)]
    fn dismantle(&mut self, entity: Entity, stride: usize) {
        let (block, mask) = (entity.slot() / 64, bit(entity.slot()));
        self.for_each_column_near(
            entity,
            stride,
            #[inline(always)]
            // SAFETY: the column has room for the block. Evicting from other columns can only have emptied
            // it if it marks edges, and then it is not forgettable. `evict` is the column's own.
            |core, id| unsafe {
                let column = core.storage.columns.get_unchecked(id);
                if column.forgettable {
                    core.storage.forget(id, block, mask);
                } else if column.present.word_unchecked(block) & mask != 0 {
                    (column.info.evict)(core, id, entity);
                }
            },
        );
        self.free(entity.slot());
    }

    /// Ends the life of an entity that has nothing left.
    #[inline(always)]
    pub(crate) fn free(&mut self, index: usize) {
        if self.entities.free(index) && !self.with_ledger.is_empty() {
            self.forget_history(index / 64);
        }
    }

    /// Drops the versions and stamps of an empty block, so that they take no room after a shrink. Later versions
    /// start above all that were dropped, and so never repeat at an index.
    #[cold]
    pub(crate) fn forget_history(&mut self, block: usize) {
        let mut floor = self.version_floor;
        for ledger in self.with_ledger.iter() {
            floor = floor.max(self.storage.columns[*ledger].tracker.ledger_mut().forget(block));
        }
        self.raise_version_floor(floor);
    }

    pub(crate) fn raise_version_floor(&mut self, floor: u64) {
        if floor > self.version_floor {
            self.version_floor = floor;
            for &id in &self.with_ledger {
                // SAFETY: `&mut self` excludes systems. The marks so far count from the old floor.
                unsafe { self.storage.view(id).hand_out(false) };
                self.storage.columns[id].tracker.ledger_mut().floor = floor;
            }
        }
    }

    /// Visits the columns that have some value in the entity's block.
    #[inline(always)]
    fn for_each_column_near(&mut self, entity: Entity, stride: usize, mut visit: impl FnMut(&mut Self, usize)) {
        for word in 0..stride {
            let Some(touched) = self.storage.touched(entity.slot() / 64, stride) else { break };
            for id in ones(touched[word]).map(|bit| word * 64 + bit) {
                visit(self, id);
            }
        }
    }

    /// Despawns every entity, by ascending index.
    pub(crate) fn clear(&mut self) {
        for block in 0..self.entities.alive.blocks() {
            while let word @ 1.. = self.entities.alive.word(block) {
                _ = self.despawn(self.entities.at(block * 64 + word.trailing_zeros() as usize), self.storage.stride);
            }
        }
    }
}
