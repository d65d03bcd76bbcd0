//! Spawning, inserting and removing for many entities, with the bookkeeping done once per block.

#![forbid(unsafe_code)]

use super::block_writer::BlockWriter;
use super::{Bundle, BundleInfo, Declared, Has, Store};
use crate::base::bits::{bit, first_run};
use crate::base::width::dispatch;
use crate::component::Component;
use crate::entity::{Entities, Entity, Error};
use alloc::vec::Vec;

/// Tells which entities of one block are current and among a set, and takes each out of the set.
struct Candidates {
    block: usize,
    left: u64,
}

impl Candidates {
    #[inline(always)]
    fn take(&mut self, entities: &Entities, entity: Entity) -> bool {
        let index = entity.slot();
        let found = index / 64 == self.block && self.left & bit(index) != 0 && entities.is_current(entity);
        if found {
            self.left ^= bit(index);
        }
        found
    }
}

impl<W: Declared> Store<W> {
    #[inline]
    pub(crate) fn spawn_batch<B: Bundle<W>>(&mut self, mut bundles: impl Iterator<Item = B>) -> Vec<Entity> {
        let (info, expected) = (BundleInfo::of::<W, B>(), bundles.size_hint().0);
        let mut entities = Vec::with_capacity(expected);
        if !info.is_plain {
            entities.extend(bundles.map(|bundle| self.spawn(bundle)));
            return entities;
        }
        let state = self.state_mut();
        if expected > 64 {
            let reach = state.entities.expect_blocks(expected.div_ceil(64));
            state.storage.expect_blocks(info.ids(), expected.div_ceil(64), reach);
        }
        let (width, list) = (state.settings.width, &mut entities);
        dispatch!(width, _ => {
            while let Some(first) = bundles.next()
                && self.spawn_run(first, &mut bundles, list)
            {}
        });
        entities
    }

    /// Spawns into one run of free indices of a block, and tells whether the iterator may have more.
    #[inline(always)]
    fn spawn_run<B: Bundle<W>>(
        &mut self,
        first: B,
        more: &mut impl Iterator<Item = B>,
        list: &mut Vec<Entity>,
    ) -> bool {
        let entities = &mut self.state_mut().entities;
        let kind = BundleInfo::of::<W, B>().kind(&mut entities.allocator);
        let (block, free) = entities.allocator.vacancies(kind);
        let (start, room) = first_run(free);
        entities.unpack(block);
        let writer = BlockWriter::new(
            self,
            block,
            #[inline(always)]
            |entities: &mut Entities, filled| {
                entities.allocator.claim(block, filled);
                entities.activate(block, filled, filled.count_ones() as usize);
            },
        );
        let len = writer.write_run(start, room, first, more);
        self.state().entities.list(block * 64 + start, len, list);
        len == room
    }

    #[inline]
    pub(crate) fn insert_batch<B: Bundle<W>>(
        &mut self,
        mut items: impl Iterator<Item = (Entity, B)>,
    ) -> Result<(), Error> {
        let (info, mut next) = (BundleInfo::of::<W, B>(), items.next());
        while let Some((entity, mut bundle)) = next {
            let (state, block, mut index) = (self.state(), entity.slot() / 64, entity.slot());
            state.entities.check(entity)?;
            let taken = info.ids().iter().fold(0, |taken, &id| taken | state.storage.view(id).present().word(block));
            let would_be_thin = |&id: &usize| state.storage.view(id).column().would_be_thin(index);
            if !info.is_plain || taken & bit(index) != 0 || info.may_be_thin && info.ids().iter().any(would_be_thin) {
                self.insert(entity, bundle)?;
                next = items.next();
                continue;
            }
            let mut candidates = Candidates { block, left: state.entities.alive.word(block) & !taken & !bit(index) };
            let mut writer = BlockWriter::new(self, block, |_: &mut Entities, _| ());
            next = loop {
                writer.write(index, bundle);
                match items.next() {
                    Some((entity, next)) if candidates.take(writer.entities(), entity) => {
                        (index, bundle) = (entity.slot(), next)
                    }
                    other => break other,
                }
            };
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn remove_batch<T: Component>(&mut self, mut entities: impl Iterator<Item = Entity>) -> Result<(), Error>
    where
        W: Has<T>,
    {
        if const { Self::is_removal_observed(W::ID) } || !self.view::<T>().column().is_plain() {
            return entities.try_for_each(|entity| self.remove::<T>(entity));
        }
        let mut next = entities.next();
        while let Some(entity) = next {
            let block = entity.slot() / 64;
            let present = self.view::<T>().present().word(block);
            let mut candidates = Candidates { block, left: present };
            if !candidates.take(&self.state().entities, entity) {
                return Err(self.state().absence(entity, W::ID));
            }
            // The iterator may panic.
            let mut taken = scopeguard::guard((&mut *self, candidates), |(store, candidates)| {
                store.state_mut().storage.remove_plain(W::ID, block, present ^ candidates.left);
            });
            let (store, candidates) = &mut *taken;
            next = entities.find(|&entity| !candidates.take(&store.state().entities, entity));
        }
        Ok(())
    }
}
