//! Spawning, inserting and overwriting. Each unsafe method requires that this is the core of a `W`.

use super::bundle::Starts;
use super::{Bundle, BundleInfo, Core, Declared, Has, Sink};
use crate::bits::{bit, lowest, ones};
use crate::{Component, Entity, Error, Mut};

/// Stores each component for one living entity. `NEW` says that the entity has none yet.
struct Inserter<'a, const NEW: bool> {
    core: &'a mut Core,
    entity: Entity,
    position: usize,
    /// A bit for each position whose component the entity did not have.
    added: u64,
}

impl<W, const NEW: bool> Sink<W> for Inserter<'_, NEW> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T)
    where
        W: Has<T>,
    {
        let (core, entity) = (&mut *self.core, self.entity);
        // SAFETY: `put_bundle` made this sink for a `W` and a living entity.
        unsafe {
            if !NEW && core.column::<W, T>().column.present.has(entity.slot()) {
                core.overwrite::<W, T>(entity, value);
            } else {
                let displaced = core.storage.put(const { W::CATALOG.site(W::ID) }, entity, value);
                core.storage
                    .columns
                    .get_unchecked_mut(W::ID)
                    .tracker
                    .mark_inserted(entity.slot() / 64, bit(entity.slot()));
                self.added |= 1 << self.position;
                drop(displaced);
            }
        }
        self.position += 1;
    }
}

impl Core {
    #[inline(always)]
    pub(crate) unsafe fn spawn<W: Declared, B: Bundle<W>>(&mut self, bundle: B) -> Entity {
        let allocator = self.entities.allocator.get_mut();
        let kind = BundleInfo::kind::<W, B>(allocator);
        let (block, mask) = allocator.allocate(kind);
        // SAFETY: the index was just allocated.
        unsafe { self.spawn_at::<W, B>(block, mask, bundle) }
    }

    /// # Safety
    /// `mask` has one bit, whose index was allocated by this world and has not been brought to life.
    #[inline(always)]
    pub(crate) unsafe fn spawn_at<W: Declared, B: Bundle<W>>(&mut self, block: usize, mask: u64, bundle: B) -> Entity {
        self.entities.activate(block, mask, 1);
        // SAFETY: the entity is alive now, with no components. Nothing between occupying and writing can panic.
        unsafe {
            let entity = self.entities.in_use(block * 64 + lowest(mask));
            if const { BundleInfo::of::<W, B>().is_plain } {
                self.occupy_for::<W, B>(block, mask);
                Starts::of::<W, B>(|id| self.storage.columns.get_unchecked(id).blocks.start(block))
                    .write(lowest(mask), bundle);
            } else {
                self.put_bundle::<W, B, true>(entity, bundle);
            }
            entity
        }
    }

    /// Makes the components of a plain bundle present, and marks them as inserted.
    ///
    /// # Safety
    /// `mask` has living entities only, at least one. Their slots are filled before anything reads them.
    #[inline(always)]
    pub(super) unsafe fn occupy_for<W: Declared, B: Bundle<W>>(&mut self, block: usize, mask: u64) {
        let ids = BundleInfo::of::<W, B>().ids();
        // SAFETY: the ids are of this world, and occupying a block makes room for its marks.
        unsafe {
            self.storage.occupy_all(ids, const { W::CATALOG.stride() }, block, mask);
            let columns = &mut *self.storage.columns;
            if ids.iter().fold(false, |any, &id| any | columns.get_unchecked(id).tracker.tracks_insertions) {
                ids.iter().for_each(|&id| columns.get_unchecked_mut(id).tracker.mark_inserted(block, mask));
            }
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn insert<W: Declared, B: Bundle<W>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        self.entities.check(entity)?;
        // SAFETY: the entity is alive.
        unsafe { self.put_bundle::<W, B, false>(entity, bundle) };
        Ok(())
    }

    #[inline(always)]
    unsafe fn put_bundle<W: Declared, B: Bundle<W>, const NEW: bool>(&mut self, entity: Entity, bundle: B) {
        let mut inserter = Inserter::<NEW> { core: self, entity, position: 0, added: 0 };
        bundle.put(&mut inserter);
        let added = inserter.added;
        if const { BundleInfo::of::<W, B>().has_followers } {
            self.follow_additions(entity, BundleInfo::of::<W, B>().ids(), added);
        }
    }

    /// Inserts what the added components require, and then runs their hooks.
    fn follow_additions(&mut self, entity: Entity, ids: &[usize], added: u64) {
        let components = self.catalog.components;
        let added = ones(added).map(|position| ids[position]);
        for required in added.clone().flat_map(|id| components[id].required) {
            if !self.storage.columns[required.id].present.has(entity.slot()) {
                // SAFETY: the function comes from this world's catalog.
                unsafe { (required.insert_default)(self, entity) };
            }
        }
        for id in added {
            if let Some(hook) = components[id].on_add {
                // SAFETY: the value is present, and a hook can neither move nor write components.
                unsafe {
                    let value = self.storage.view(id).locate_bytes(entity.slot());
                    hook(self, entity, value);
                }
            }
        }
    }

    /// A guard for a value.
    ///
    /// # Safety
    /// The entity's index has a `T`.
    #[inline(always)]
    pub(crate) unsafe fn guard<W: Has<T>, T: Component>(&mut self, entity: Entity) -> Mut<'_, T> {
        let index = entity.slot();
        // SAFETY: the value is present, and `&mut self` excludes systems and other guards.
        unsafe {
            let column = self.column::<W, T>();
            if const { T::TRACKING.has_ledger() } {
                column.book_before_write(index);
            }
            let word = column.marks().inspect(|marks| marks.open(index / 64)).map(|marks| marks.cell(index / 64));
            Mut::marking(&mut *column.locate::<T>(index), word, bit(index))
        }
    }

    /// # Safety
    /// The entity is alive and has a `T`.
    #[inline(always)]
    pub(crate) unsafe fn overwrite<W: Has<T>, T: Component>(&mut self, entity: Entity, value: T) {
        // SAFETY: same contract; a hook can neither move nor write components.
        unsafe {
            let (column, index) = (self.column::<W, T>(), entity.slot());
            if const { T::TRACKING.has_ledger() } {
                column.book_before_write(index);
            }
            let new = column.locate::<T>(index);
            let old = new.replace(value);
            if let Some(marks) = column.marks() {
                marks.mark(index / 64, bit(index));
            }
            if let Some(hook) = const { W::CATALOG.components[W::ID].on_replace } {
                hook(self, entity, (&raw const old).cast(), new.cast());
            }
        }
    }
}
