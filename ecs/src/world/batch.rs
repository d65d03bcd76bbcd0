//! Spawning, inserting and removing for many entities, with the bookkeeping done once per block.
//! Each unsafe method requires that this is the core of a `W`.

use super::bundle::Starts;
use super::{Bundle, BundleInfo, Core, Declared, Has};
use crate::bits::{bit, first_run, run_mask};
use crate::query::width::dispatch;
use crate::{Component, Entity, Error};
use alloc::vec::Vec;

/// Gives what a loop has gathered for one block to `book` when the loop ends, also if its iterator panics.
struct Gathered<'a, T: Copy, F: FnMut(&mut Core, T)> {
    core: &'a mut Core,
    value: T,
    book: F,
}

impl<'a, T: Copy, F: FnMut(&mut Core, T)> Gathered<'a, T, F> {
    #[inline(always)]
    fn new(core: &'a mut Core, value: T, book: F) -> Self {
        Self { core, value, book }
    }
}

impl<T: Copy, F: FnMut(&mut Core, T)> Drop for Gathered<'_, T, F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.book)(self.core, self.value);
    }
}

/// Tells which entities of one block are current and among a set, and takes each out of the set.
struct Candidates {
    block: usize,
    left: u64,
}

impl Candidates {
    #[inline(always)]
    fn take(&mut self, core: &Core, entity: Entity) -> bool {
        let index = entity.slot();
        let found = index / 64 == self.block && self.left & bit(index) != 0 && core.entities.is_current(entity);
        if found {
            self.left ^= bit(index);
        }
        found
    }
}

impl Core {
    #[inline(always)]
    fn obtain_starts<W: Declared, B: Bundle<W>>(&mut self, block: usize) -> Starts {
        Starts::of::<W, B>(|id| self.storage.columns[id].blocks.obtain(block))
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
        if expected > 64 {
            let reach = self.entities.expect_blocks(expected.div_ceil(64));
            self.storage.expect_blocks(info.ids(), expected.div_ceil(64), reach);
        }
        let (core, list) = (&mut *self, &mut entities);
        // SAFETY: same contract, the bundle is plain, and `wide` is only set if the processor allows it.
        unsafe {
            dispatch!(core.wide, WIDE => {
                while let Some(first) = bundles.next()
                    && core.spawn_run::<W, B>(first, &mut bundles, list)
                {}
            });
        }
        entities
    }

    /// Spawns into one run of free indices of a block, and tells whether the iterator may have more.
    #[inline(always)]
    unsafe fn spawn_run<W: Declared, B: Bundle<W>>(
        &mut self,
        first: B,
        bundles: &mut impl Iterator<Item = B>,
        entities: &mut Vec<Entity>,
    ) -> bool {
        let allocator = self.entities.allocator.get_mut();
        let kind = BundleInfo::kind::<W, B>(allocator);
        let (block, free) = allocator.vacancies(kind);
        let (start, room) = first_run(free);
        self.entities.unpack(block);
        let starts = self.obtain_starts::<W, B>(block);
        let mut end = Gathered::new(
            self,
            start,
            #[inline(always)]
            |core: &mut Core, end: usize| {
                let filled = run_mask(start, end - start);
                core.entities.allocator.get_mut().claim(block, filled);
                core.entities.activate(block, filled, end - start);
                // SAFETY: these slots were written, at least one before anything could panic.
                unsafe { core.occupy_for::<W, B>(block, filled) };
            },
        );
        let mut bundle = first;
        let more = loop {
            // SAFETY: the slots of a free index are free.
            unsafe { starts.write(end.value, bundle) };
            end.value += 1;
            if end.value == start + room {
                break true;
            }
            let Some(next) = bundles.next() else { break false };
            bundle = next;
        };
        // SAFETY: the allocator offered these indices.
        unsafe { end.core.entities.list(block * 64 + start, end.value - start, entities) };
        more
    }

    #[inline]
    pub(crate) unsafe fn insert_batch<W: Declared, B: Bundle<W>>(
        &mut self,
        mut items: impl Iterator<Item = (Entity, B)>,
    ) -> Result<(), Error> {
        let (info, mut next) = (BundleInfo::of::<W, B>(), items.next());
        while let Some((entity, mut bundle)) = next {
            self.entities.check(entity)?;
            let (block, mut index) = (entity.slot() / 64, entity.slot());
            let taken = info.ids().iter().fold(0, |taken, &id| taken | self.storage.columns[id].present.word(block));
            if !info.is_plain || taken & bit(index) != 0 {
                // SAFETY: same contract.
                unsafe { self.insert::<W, B>(entity, bundle) }?;
                next = items.next();
                continue;
            }
            let (vacant, starts) = (self.entities.alive.word(block) & !taken, self.obtain_starts::<W, B>(block));
            let mut candidates = Candidates { block, left: vacant ^ bit(index) };
            let mut left = Gathered::new(
                self,
                candidates.left,
                // SAFETY: these slots were written, at least one before anything could panic.
                #[inline(always)]
                |core: &mut Core, left: u64| unsafe { core.occupy_for::<W, B>(block, vacant ^ left) },
            );
            next = loop {
                // SAFETY: the entity is alive, had none of these components, and comes once.
                unsafe { starts.write(index % 64, bundle) };
                left.value = candidates.left;
                match items.next() {
                    Some((entity, next)) if candidates.take(left.core, entity) => {
                        (index, bundle) = (entity.slot(), next)
                    }
                    other => break other,
                }
            };
        }
        Ok(())
    }

    #[inline]
    pub(crate) unsafe fn remove_batch<W: Has<T>, T: Component>(
        &mut self,
        mut entities: impl Iterator<Item = Entity>,
    ) -> Result<(), Error> {
        if !self.storage.columns[W::ID].forgettable {
            // SAFETY: same contract.
            return entities.try_for_each(|entity| unsafe { self.remove::<W, T>(entity) });
        }
        let mut next = entities.next();
        while let Some(entity) = next {
            let block = entity.slot() / 64;
            let present = self.storage.columns[W::ID].present.word(block);
            let mut candidates = Candidates { block, left: present };
            if !candidates.take(self, entity) {
                return Err(self.absence(entity, W::ID));
            }
            let mut left = Gathered::new(
                self,
                candidates.left,
                // SAFETY: the column has values in this block, and they need nothing but forgetting.
                #[inline(always)]
                |core: &mut Core, left: u64| unsafe { core.storage.forget(W::ID, block, present ^ left) },
            );
            next = loop {
                match entities.next() {
                    Some(entity) if candidates.take(left.core, entity) => left.value = candidates.left,
                    other => break other,
                }
            };
        }
        Ok(())
    }
}
