//! The methods of a query.

#![forbid(unsafe_code)]

use super::span_runner::Anywhere;
use super::{Chunks, Query, QueryData, QueryFilter, QueryIter};
use crate::base::width::dispatch;
use crate::component::refuse_split;
use crate::entity::{Entity, Error};
use core::ops::{Bound, RangeBounds};

pub(super) type ReadItem<'a, D> = <<D as QueryData>::ReadOnly as QueryData>::Item<'a>;

pub(super) const TO_LOOK_UP: &str =
    "look it up with `ecs::Copied<T>` in place of `&T`, and write it in `for_each_many` or with `world.set`";

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// The read-only item of each match.
    ///
    /// See [`Query`] for an example.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn iter(&self) -> QueryIter<'_, D::ReadOnly, F> {
        QueryIter::new(self.read_only())
    }

    /// The item of each match. Each `&mut T` that it yields counts as a change.
    ///
    /// See [`Query`] for an example.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn iter_mut(&mut self) -> QueryIter<'_, D, F> {
        QueryIter::new(self.reborrow())
    }

    /// Calls `body` for each match, in the vectorized loop that per-entity systems use.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
    /// # world! { struct Game { components: [Health, Armor] } } let mut game = Game::default();
    /// let knight = game.spawn((Health(10), Armor(2)));
    /// let mut units = game.query_mut::<(&mut Health, &Armor)>();
    /// units.for_each(|(health, armor)| health.0 -= 5 - armor.0);
    /// assert_eq!(units.get(knight).unwrap().0.0, 7);
    /// ```
    #[inline]
    pub fn for_each(&mut self, body: impl FnMut(D::Item<'_>)) {
        let (width, work) = (self.matches().scope.state.settings.width, self.reborrow().into_loop());
        dispatch!(width, set => work.run::<Anywhere, _, _>(set, body));
    }

    /// The read-only item of an entity, if it is alive and matches.
    ///
    /// See [`for_each`](Self::for_each) for an example.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn get(&self, entity: Entity) -> Option<ReadItem<'_, D>> {
        const { refuse_split(D::SPLIT, TO_LOOK_UP) };
        self.read_only().into_item_of(entity)
    }

    /// The item of an entity, if it is alive and matches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        const { refuse_split(D::SPLIT, TO_LOOK_UP) };
        self.reborrow().into_item_of(entity)
    }

    /// Whether the entity is alive and matches.
    #[inline]
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        self.has(entity)
    }

    /// The read-only item of the only match.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// game.spawn(Health(10));
    /// assert_eq!(game.query::<&Health>().single().unwrap().0, 10);
    /// game.spawn(Health(20));
    /// assert!(game.query::<&Health>().single().is_err());
    /// ```
    ///
    /// # Errors
    /// [`Error::NotSingle`] if there is none, or more than one.
    pub fn single(&self) -> Result<ReadItem<'_, D>, Error> {
        let matches = self.count();
        self.iter().next().filter(|_| matches == 1).ok_or(Error::NotSingle { matches })
    }

    /// The item of the only match.
    ///
    /// # Errors
    /// [`Error::NotSingle`] if there is none, or more than one. Nothing is marked then.
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, Error> {
        let matches = self.count();
        (matches == 1).then(|| self.iter_mut().next()).flatten().ok_or(Error::NotSingle { matches })
    }

    /// The number of matches. It takes one step per block of 64, or one in all for an exact group.
    #[must_use]
    pub fn count(&self) -> usize {
        self.matches().spans(None).entities()
    }

    /// Whether nothing matches.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.matches().spans(None).next().is_none()
    }

    /// The matches as read-only slices, all of one length within a chunk, which may be as low as 1.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// game.spawn_batch((0..100).map(Health));
    /// assert!(game.query::<&Health>().chunks().map(|slice| slice.len()).eq([64, 36]));
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn chunks(&self) -> Chunks<'_, D::ReadOnly, F> {
        Chunks::new(self.read_only())
    }

    /// The matches as slices. A `&mut [T]`, or a written `Mut<[T]>`, marks its whole chunk.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn chunks_mut(&mut self) -> Chunks<'_, D, F> {
        Chunks::new(self.reborrow())
    }

    /// The read-only items of the listed entities, in that order. Those that do not match are left out.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// let [a, b] = [1, 2].map(|points| game.spawn(Health(points)));
    /// let rock = game.spawn(());
    /// assert!(game.query::<&Health>().iter_many([b, rock, a]).map(|health| health.0).eq([2, 1]));
    /// ```
    pub fn iter_many(&self, entities: impl IntoIterator<Item = Entity>) -> impl Iterator<Item = ReadItem<'_, D>> {
        entities.into_iter().filter_map(|entity| self.get(entity))
    }

    /// Calls `body` for each listed entity that matches, in that order, once per mention.
    pub fn for_each_many(&mut self, entities: impl IntoIterator<Item = Entity>, mut body: impl FnMut(D::Item<'_>)) {
        for entity in entities {
            self.reborrow().lend_of(entity, &mut body);
        }
    }

    /// The same query, kept to the entities whose [`index`](Entity::index) is in `range`, which
    /// always come by ascending index.
    #[must_use]
    pub fn within(self, range: impl RangeBounds<u32>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&index) => u64::from(index),
            Bound::Excluded(&index) => u64::from(index) + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&index) => u64::from(index) + 1,
            Bound::Excluded(&index) => u64::from(index),
            Bound::Unbounded => u64::MAX,
        };
        self.keep_to(start, end)
    }
}

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, D, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> Self::IntoIter {
        QueryIter::new(self)
    }
}

impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q Query<'_, D, F> {
    type Item = ReadItem<'q, D>;
    type IntoIter = QueryIter<'q, D::ReadOnly, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q mut Query<'_, D, F> {
    type Item = D::Item<'q>;
    type IntoIter = QueryIter<'q, D, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
