//! Spawning, inserting and overwriting.

#![forbid(unsafe_code)]

use super::{Bundle, BundleInfo, Declared, Has, Sink, Store, WorldState};
use crate::base::bits::{OneBit, ones};
use crate::component::Component;
use crate::entity::{Entity, Error};
use crate::storage::Inserted;

/// Stores each component of a bundle for one living entity.
struct Inserter<'a, W> {
    store: &'a mut Store<W>,
    entity: Entity,
    position: usize,
    /// A bit for each position whose component the entity did not have.
    added: u64,
}

impl<W> Sink<W> for Inserter<'_, W> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T)
    where
        W: Has<T>,
    {
        match self.store.column_mut().insert(self.entity, value) {
            Inserted::Added(_displaced) => self.added |= 1 << self.position,
            Inserted::Replaced(old) => self.store.follow_replacement(self.entity, &old),
        }
        self.position += 1;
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
            self.put_bundle(entity, bundle);
        }
        entity
    }

    #[inline(always)]
    pub(crate) fn insert<B: Bundle<W>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        self.state().entities.check(entity)?;
        self.put_bundle(entity, bundle);
        Ok(())
    }

    #[inline(always)]
    fn put_bundle<B: Bundle<W>>(&mut self, entity: Entity, bundle: B) {
        let mut inserter = Inserter { store: self, entity, position: 0, added: 0 };
        bundle.put(&mut inserter);
        let added = inserter.added;
        if const { BundleInfo::of::<W, B>().has_followers } {
            self.state_mut().follow_additions(entity, BundleInfo::of::<W, B>().ids(), added);
        }
    }

    #[inline(always)]
    pub(crate) fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error>
    where
        W: Has<T>,
    {
        if self.state().entities.is_current(entity)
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

impl WorldState {
    /// Inserts what the added components require, and then runs their hooks.
    fn follow_additions(&mut self, entity: Entity, ids: &[usize], added: u64) {
        let behaviours = self.catalog.behaviours;
        let added = ones(added).map(|position| ids[position]);
        for required in added.clone().flat_map(|id| behaviours[id].required) {
            if !self.storage.view(required.id).present().has(entity.slot()) {
                (required.insert_default)(self, entity);
            }
        }
        for id in added {
            behaviours[id].hooks.inspect(|hooks| hooks.added(self, id, entity));
        }
    }
}
