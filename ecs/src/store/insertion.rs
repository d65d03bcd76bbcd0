//! Spawning, inserting and overwriting.

#![forbid(unsafe_code)]

use super::reaction::Reacting;
use super::{Bundle, BundleInfo, Declared, Has, Sink, Store};
use crate::base::bits::OneBit;
use crate::component::Component;
use crate::entity::{Entity, Error};
use crate::storage::Inserted;

/// Stores each component of a bundle for one living entity, or without `OVERWRITES` those that it lacks.
struct Inserter<'a, W, const OVERWRITES: bool> {
    store: &'a mut Store<W>,
    entity: Entity,
    position: usize,
    /// A bit for each position whose component the entity did not have.
    added: u64,
}

impl<W, const OVERWRITES: bool> Sink<W> for Inserter<'_, W, OVERWRITES> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T)
    where
        W: Has<T>,
    {
        if !OVERWRITES && self.store.view::<T>().present().has(self.entity.slot()) {
            return self.skip(1);
        }
        match self.store.column_mut().insert(self.entity, value) {
            Inserted::Added(_displaced) => self.added |= 1 << self.position,
            Inserted::Replaced(old) => self.store.follow_replacement(self.entity, &old),
        }
        self.position += 1;
    }

    #[inline(always)]
    fn skip(&mut self, count: usize) {
        self.position += count;
    }
}

impl<W: Declared> Store<W> {
    #[inline(always)]
    pub(crate) fn spawn<B: Bundle<W>>(&mut self, bundle: B) -> Entity {
        let allocator = &mut *self.state_mut().entities.allocator;
        let kind = BundleInfo::of::<W, B>().kind(allocator);
        let (block, slot) = allocator.allocate(kind);
        self.spawn_at(block, slot, bundle)
    }

    /// Brings an index to life that the allocator has handed out.
    #[inline(always)]
    pub(crate) fn spawn_at<B: Bundle<W>>(&mut self, block: usize, slot: OneBit, bundle: B) -> Entity {
        let entities = &mut self.state_mut().entities;
        entities.activate(block, slot.mask(), 1);
        let entity = entities.at(block * 64 + slot.position());
        if const { BundleInfo::of::<W, B>().is_plain } {
            self.put_plain(block, slot, bundle);
        } else {
            _ = self.put_and_react::<B, true>(entity, bundle);
        }
        entity
    }

    #[inline(always)]
    pub(crate) fn insert<B: Bundle<W>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        self.state().entities.check(entity)?;
        self.put_and_react::<B, true>(entity, bundle)
    }

    #[inline]
    pub(crate) fn insert_if_absent<B: Bundle<W>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        self.state().entities.check(entity)?;
        self.put_and_react::<B, false>(entity, bundle)
    }

    #[inline(always)]
    fn put_and_react<B: Bundle<W>, const OVERWRITES: bool>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        if const { Self::IS_OBSERVED && BundleInfo::of::<W, B>().has_followers } {
            let call = Reacting(self);
            call.0.put::<B, OVERWRITES>(entity, bundle);
            call.0.state_mut().observe_additions(W::__OBSERVERS, entity);
            return call.finish();
        }
        self.put::<B, OVERWRITES>(entity, bundle);
        Ok(())
    }

    /// Stores a bundle and what it requires, and runs the hooks. The observers are left to the caller.
    #[inline(always)]
    pub(super) fn put<B: Bundle<W>, const OVERWRITES: bool>(&mut self, entity: Entity, bundle: B) {
        let added = self.put_values::<B, OVERWRITES>(entity, bundle);
        if const { BundleInfo::of::<W, B>().has_followers } {
            self.state_mut().follow_additions(entity, BundleInfo::of::<W, B>().ids(), added, Self::SEQUELS);
        }
    }

    /// Stores a bundle alone. The result has a bit for the position of each component that the entity lacked.
    #[inline(always)]
    pub(crate) fn put_values<B: Bundle<W>, const OVERWRITES: bool>(&mut self, entity: Entity, bundle: B) -> u64 {
        let mut inserter = Inserter::<W, OVERWRITES> { store: self, entity, position: 0, added: 0 };
        bundle.put(&mut inserter);
        inserter.added
    }

    #[inline(always)]
    pub(crate) fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error>
    where
        W: Has<T>,
    {
        // `replace` tests presence too, but with that test ahead of the id's an optimized write is a tenth faster.
        if self.has::<T>(entity)
            && let Ok(old) = self.column_mut().replace(entity.slot(), value)
        {
            self.follow_replacement(entity, &old);
            return Ok(());
        }
        Err(self.state().absence(entity, W::ID))
    }

    #[inline(always)]
    fn follow_replacement<T: Component>(&mut self, entity: Entity, old: &T)
    where
        W: Has<T>,
    {
        if let Some(hooks) = const { W::CATALOG.behaviours[W::ID].hooks } {
            hooks.replaced(self.state_mut(), W::ID, entity, old);
        }
    }
}
