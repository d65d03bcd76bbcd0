//! A sector and its pins as users see them.

use crate::entity::{Entity, Error};
use crate::storage::{Addresses, Members, PinState, SectorTable};
use crate::store::WorldState;
use alloc::sync::Arc;
use core::marker::PhantomData;

/// The storage of a tuple `M` under `sectors` in [`world!`](crate::world!): one record for each entity that has any
/// of these components, in which they lie side by side.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
/// world! { struct Game { components: [Health, Armor], sectors: [(Health, Armor)] } }
/// let mut game = Game::default();
/// let units = game.spawn_batch((0..4).map(|_| (Health(10), Armor(2))));
/// game.despawn(units[0]).unwrap();
/// assert_eq!(game.sector::<(Health, Armor)>().fragmentation(), 0.25);
/// game.sector_mut::<(Health, Armor)>().compact();
/// assert_eq!(game.sector::<(Health, Armor)>().fragmentation(), 0.0);
/// ```
pub struct Sector<'w, M> {
    pub(super) table: &'w SectorTable,
    pub(super) members: PhantomData<fn() -> M>,
}

impl<M> Sector<'_, M> {
    /// The number of entities that have any member.
    #[must_use]
    pub fn len(&self) -> usize {
        self.table.len
    }

    /// Whether no entity has a member.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.table.len == 0
    }

    /// The share of holes among the records, from 0 to 1.
    #[must_use]
    pub fn fragmentation(&self) -> f32 {
        self.table.fragmentation()
    }
}

/// A [`Sector`] that can be compacted and pinned. Compaction marks nothing changed.
pub struct SectorMut<'w, M> {
    pub(super) state: &'w mut WorldState,
    pub(super) id: usize,
    /// Invariant, since a supertype of `M` could write values that are no `M`.
    pub(super) members: PhantomData<fn(M) -> M>,
}

impl<M: Members> SectorMut<'_, M> {
    fn table(&mut self) -> &mut SectorTable {
        self.state.storage.sector_mut(self.id)
    }

    /// Moves records into the holes and frees chunks, in linear time. Pinned records stay in place.
    pub fn compact(&mut self) {
        self.table().compact(false);
    }

    /// Compacts from the end until it meets a pinned record, and tells whether no hole is left.
    pub fn try_compact(&mut self) -> bool {
        self.table().compact(true)
    }

    /// Sets the [`fragmentation`](Sector::fragmentation) above which the sector is compacted between
    /// stages. It starts at 0.2; with 1.0 or more that never happens.
    pub fn set_threshold(&mut self, threshold: f32) {
        self.table().threshold = threshold;
    }

    /// Keeps the entity's record at its address for as long as the result, or a clone of it, lives.
    ///
    /// # Errors
    /// [`Error::Dead`], or [`Error::Missing`] if the entity has no member.
    pub fn pin(&mut self, entity: Entity) -> Result<Pinned<M>, Error> {
        self.state.entities.check(entity)?;
        let pinned = self.state.storage.pin::<M>(self.id, entity.slot());
        let (state, addresses) =
            pinned.ok_or_else(|| self.state.absence(entity, self.state.catalog.sectors[self.id].columns[0]))?;
        Ok(Pinned { state, entity, addresses })
    }
}

/// Keeps one record of a sector at its address, for a library that holds pointers.
///
/// A member that is removed while pinned is hidden at once, and dropped when the last pin goes,
/// even if the world is gone by then. `take` refuses it, and `Removed` has no last value for it.
/// While the entity has another member, inserting it again replaces it in place.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
/// # world! { struct Game { components: [Health, Armor], sectors: [(Health, Armor)] } } let mut game = Game::default();
/// let units = game.spawn_batch((0..4).map(|_| (Health(10), Armor(2))));
/// let pin = game.sector_mut::<(Health, Armor)>().pin(units[3]).unwrap();
/// game.despawn(units[0]).unwrap();
/// game.sector_mut::<(Health, Armor)>().compact();
/// assert!(std::ptr::eq(pin.pointers().0, game.get::<Health>(units[3]).unwrap()));
/// ```
pub struct Pinned<M: Members> {
    state: Arc<PinState>,
    entity: Entity,
    addresses: Addresses<M>,
}

impl<M: Members> Pinned<M> {
    /// The entity that was pinned, which may be dead by now.
    #[must_use]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// A pointer to each member; null for one that the entity lacked when it was pinned.
    ///
    /// They are valid while the pin lives. Following one takes `unsafe`, and your own proof that the
    /// world is not using the value at that time. A write through one is not marked as a change.
    #[must_use]
    pub fn pointers(&self) -> M::Pointers {
        self.addresses.0
    }
}

impl<M: Members> Clone for Pinned<M> {
    fn clone(&self) -> Self {
        self.state.acquire();
        Self { state: Arc::clone(&self.state), entity: self.entity, addresses: Addresses(self.addresses.0) }
    }
}

impl<M: Members> Drop for Pinned<M> {
    fn drop(&mut self) {
        self.state.release();
    }
}
