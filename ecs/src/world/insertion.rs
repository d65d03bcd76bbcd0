//! Spawning, inserting and overwriting. Each unsafe method requires that this is the core of a `W`.

use super::bundle::MAX_BUNDLE;
use super::{Bundle, BundleInfo, Catalog, Core, Declared, Has, Sink};
use crate::bits::{bit, first_run, ones, run_mask};
use crate::query::width::dispatch;
use crate::storage::{Place, Site};
use crate::{Component, Entity, Error, Mut};
use alloc::vec::Vec;

impl Catalog {
    pub(crate) const fn site(&self, id: usize) -> Site {
        let place = self.components[id].place;
        let members = if let Place::Group(group) = place { self.groups[group as usize].columns } else { &[] };
        Site { id, place, members, components: self.components }
    }
}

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

/// Writes each component to one slot of the blocks that `starts` names.
struct SlotWriter<'a> {
    starts: &'a [*mut u8; MAX_BUNDLE],
    slot: usize,
    position: usize,
}

impl<W> Sink<W> for SlotWriter<'_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        // SAFETY: `fill_block` found the blocks in the bundle's order, and the slot is free.
        unsafe { self.starts[self.position].cast::<T>().add(self.slot).write(value) };
        self.position += 1;
    }
}

/// Brings the entities that were written to a block to life, also if the iterator panics.
struct FilledBlock<'a> {
    core: &'a mut Core,
    ids: &'a [usize],
    block: usize,
    start: usize,
    /// At least 1 by the time that anything can panic.
    len: usize,
}

impl Drop for FilledBlock<'_> {
    #[inline]
    fn drop(&mut self) {
        self.core.activate_block(self.ids, self.block, run_mask(self.start, self.len));
    }
}

impl Core {
    #[inline(always)]
    pub(crate) unsafe fn spawn<W: Declared, B: Bundle<W>>(&mut self, bundle: B) -> Entity {
        let allocator = self.entities.allocator.get_mut();
        let kind = BundleInfo::kind::<W, B>(allocator);
        let index = allocator.allocate(kind);
        let entity = self.entities.living(index);
        // SAFETY: the index was just allocated.
        unsafe { self.spawn_at::<W, B>(entity, bundle) };
        entity
    }

    /// # Safety
    /// The entity was allocated by this world, and has not been brought to life.
    #[inline(always)]
    pub(crate) unsafe fn spawn_at<W: Declared, B: Bundle<W>>(&mut self, entity: Entity, bundle: B) {
        self.entities.activate(entity.slot() / 64, bit(entity.slot()), 1);
        // SAFETY: the entity is alive now, with no components.
        unsafe { self.put_bundle::<W, B, true>(entity, bundle) }
    }

    #[inline]
    pub(crate) unsafe fn spawn_batch<W: Declared, B: Bundle<W>>(
        &mut self,
        mut bundles: impl Iterator<Item = B>,
    ) -> Vec<Entity> {
        let (info, expected) = (BundleInfo::of::<W, B>(), bundles.size_hint().0);
        let mut entities = Vec::with_capacity(expected);
        if !info.is_plain {
            // SAFETY: same contract.
            entities.extend(bundles.map(|bundle| unsafe { self.spawn::<W, B>(bundle) }));
            return entities;
        }
        let (core, list) = (&mut *self, &mut entities);
        // SAFETY: same contract, the bundle is plain, and `wide` is only set if the processor allows it.
        unsafe {
            dispatch!(core.wide, WIDE => {
                while let Some(first) = bundles.next()
                    && core.fill_block::<W, B>(first, &mut bundles, list)
                {}
            });
        }
        entities
    }

    /// Spawns into one run of free indices of a block, and tells whether the iterator may have more.
    #[inline(always)]
    unsafe fn fill_block<W: Declared, B: Bundle<W>>(
        &mut self,
        first: B,
        bundles: &mut impl Iterator<Item = B>,
        entities: &mut Vec<Entity>,
    ) -> bool {
        let (ids, allocator) = (BundleInfo::of::<W, B>().ids(), self.entities.allocator.get_mut());
        let kind = BundleInfo::kind::<W, B>(allocator);
        let (block, free) = allocator.vacancies(kind);
        let (start, room) = first_run(free);
        let expected = bundles.size_hint().0 / 64 + 1;
        let mut starts = [core::ptr::null_mut(); MAX_BUNDLE];
        for (start, &id) in starts.iter_mut().zip(ids) {
            *start = self.storage.columns[id].blocks.obtain_first_of(block, expected);
        }
        let mut guard = FilledBlock { core: self, ids, block, start, len: 0 };
        let (mut bundle, mut slot) = (first, start);
        let more = loop {
            bundle.put(&mut SlotWriter { starts: &starts, slot, position: 0 });
            slot += 1;
            guard.len += 1;
            if slot == start + room {
                break true;
            }
            let Some(next) = bundles.next() else { break false };
            bundle = next;
        };
        guard.core.entities.list(block * 64 + start, guard.len, entities);
        more
    }

    /// `filled` is not zero, and its values have been written to the block of each column of `ids`.
    fn activate_block(&mut self, ids: &[usize], block: usize, filled: u64) {
        self.entities.allocator.get_mut().claim(block, filled);
        self.entities.activate(block, filled, filled.count_ones() as usize);
        for &id in ids {
            // SAFETY: the ids are of this world, and `occupy` makes room for the marks.
            unsafe {
                self.storage.occupy(id, block, filled);
                self.storage.columns[id].tracker.mark_inserted(block, filled);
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
            let word = column.marks().map(|marks| marks.open(index / 64));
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
            if let Some(marks) = column.marks() {
                marks.mark(index / 64, bit(index));
            }
            let old = new.replace(value);
            if let Some(hook) = const { W::CATALOG.components[W::ID].on_replace } {
                hook(self, entity, (&raw const old).cast(), new.cast());
            }
        }
    }
}
