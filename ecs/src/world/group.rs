//! A group as users see it.

use crate::entity::Entity;
use crate::storage::{Members, Storage};
use core::marker::PhantomData;

/// The entities that have all of the components `M`, packed in rows. List `M` under `groups` in
/// [`world!`](crate::world!).
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Depth(u32); #[derive(Component)] struct Sprite(char);
/// world! { struct Game { components: [Depth, Sprite], groups: [(Depth, Sprite)] } }
/// let mut game = Game::default();
/// game.spawn_batch([(Depth(2), Sprite('b')), (Depth(1), Sprite('a'))]);
/// game.group_mut::<(Depth, Sprite)>().sort_by_key(|_, (depth, _)| depth.0);
/// let (_, sprites) = game.group::<(Depth, Sprite)>().slices();
/// assert!(matches!(sprites, [Sprite('a'), Sprite('b')]));
/// ```
pub struct Group<'w, M> {
    pub(super) storage: &'w Storage,
    pub(super) id: usize,
    pub(super) members: PhantomData<fn() -> M>,
}

impl<'w, M: Members> Group<'w, M> {
    /// The number of entities, in constant time.
    #[must_use]
    pub fn len(&self) -> usize {
        self.entities().len()
    }

    /// Whether no entity has all members.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.entities().is_empty()
    }

    /// The entity of each row.
    #[must_use]
    pub fn entities(&self) -> &'w [Entity] {
        self.storage.groups()[self.id].owners()
    }

    /// A slice for each member, in the order of [`entities`](Self::entities).
    #[must_use]
    pub fn slices(&self) -> M::Slices<'w> {
        self.storage.rows::<M>(self.id)
    }
}

/// A [`Group`] that can be written and sorted.
pub struct GroupMut<'w, M> {
    pub(super) storage: &'w mut Storage,
    pub(super) id: usize,
    /// Invariant, since a supertype of `M` could write values that are no `M`.
    pub(super) members: PhantomData<fn(M) -> M>,
}

impl<'w, M: Members> GroupMut<'w, M> {
    /// A mutable slice for each member. This counts as a change to all their values.
    #[must_use]
    pub fn slices_mut(self) -> M::SlicesMut<'w> {
        self.storage.rows_mut::<M>(self.id)
    }

    /// Sorts the rows, which is the order in which systems visit them until entities join or leave.
    /// The sort is stable, and marks nothing changed.
    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(Entity, M::Refs<'_>) -> K) {
        self.storage.sort_rows::<M, K>(self.id, key);
    }
}
