//! Entities by value, as a parameter.

#![forbid(unsafe_code)]

use super::param::copied_param;
use super::{Param, Repeatable, Shareable};
use crate::base::cell::Erased;
use crate::change::{Derived, Hashable, IndexTable, Sortable};
use crate::component::Indexable;
use crate::entity::{Entities, Entity};
use crate::store::{Alias, Aliased, Has, HasIndex, Store};
use core::ops::RangeBounds;

/// Finds the entities that have a value of `T`, a component or a tracked field that the world lists under `indexes`.
///
/// Take it as a system parameter, or get it from [`World::index`](crate::World::index). It is never out of date, and
/// counts as a read of the component for all entities.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Clone, PartialEq, Eq, Hash)] struct Cell(u32);
/// #[system]
/// fn crowd(cells: ecs::Index<Cell>, mut busy: ResMut<usize>) { *busy = cells.get(&Cell(7)).count(); }
/// # schedule! { Tick { stage update { crowd } } }
/// world! { struct Game { components: [Cell], resources: [usize], indexes: [Cell], schedules: [Tick] } }
/// let mut game = Game::default();
/// game.spawn_batch([Cell(7), Cell(8), Cell(7)]);
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<usize>(), 2);
/// ```
pub struct Index<'a, T: Indexable> {
    table: &'a IndexTable<T::Value>,
    entities: &'a Entities,
}

impl<T: Indexable> Clone for Index<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Indexable> Copy for Index<'_, T> {}

impl<'a, T: Indexable> Index<'a, T> {
    /// Catches up with the changes to the component, which nothing may write for `'a`.
    pub(crate) fn new<W: HasIndex<T>>(store: &'a Store<W>) -> Self {
        let (state, listing) = (store.state(), <W as HasIndex<T>>::LISTING);
        Self { table: state.storage.index::<T>(<W as Has<T::Component>>::ID, listing), entities: &state.entities }
    }

    /// The entities that have this value, by ascending [index](Entity::index). Counting them takes no time.
    ///
    /// See [`Index`] for an example.
    #[inline]
    pub fn get(
        &self,
        value: &T::Value,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone + use<'a, T> {
        let ((len, indices), entities) = (self.table.get(value), self.entities);
        Counted { len, items: indices.map(|index| entities.at(index as usize)) }
    }

    /// The entities whose values are in a range: by ascending value, and within a value as [`get`](Self::get) has them.
    /// A range that ends before it starts is empty.
    ///
    /// List the index as `#[ordered]` for this. Any other must search and sort its distinct values on each call.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord)] struct Level(u8);
    /// world! { struct Game { components: [Level], indexes: [#[ordered] Level] } }
    /// let mut game = Game::default();
    /// let [master, _, adept] = [9, 1, 3].map(|level| game.spawn(Level(level)));
    /// assert!(game.index::<Level>().range(Level(3)..).eq([adept, master]));
    /// assert_eq!(game.index::<Level>().range(..).next_back(), Some(master));
    /// ```
    pub fn range<R: RangeBounds<T::Value>>(
        &self,
        values: R,
    ) -> impl DoubleEndedIterator<Item = Entity> + Clone + use<'a, T, R>
    where
        T::Value: Ord,
    {
        let entities = self.entities;
        self.table.range((values.start_bound(), values.end_bound())).map(|index| entities.at(index as usize))
    }
}

copied_param!(Index<T: Indexable>, looks_up: true);

/// Makes the table of an entry of `indexes`.
#[must_use]
pub fn hashed_index<T: Indexable<Value: Hashable>>() -> Erased<dyn Derived> {
    IndexTable::<T::Value>::hashed()
}

/// The same for one that is `#[ordered]`.
#[must_use]
pub fn ordered_index<T: Indexable<Value: Sortable>>() -> Erased<dyn Derived> {
    IndexTable::<T::Value>::ordered()
}

impl<A: Alias<Type: Indexable>> Aliased<A> {
    /// [`hashed_index`] for the entry of a module.
    #[must_use]
    pub fn hashed_index() -> Erased<dyn Derived>
    where
        <A::Type as Indexable>::Value: Hashable,
    {
        hashed_index::<A::Type>()
    }

    /// [`ordered_index`] for the entry of a module.
    #[must_use]
    pub fn ordered_index() -> Erased<dyn Derived>
    where
        <A::Type as Indexable>::Value: Sortable,
    {
        ordered_index::<A::Type>()
    }
}

/// An iterator with the number of items that it has left.
#[derive(Clone)]
struct Counted<I> {
    len: usize,
    items: I,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.len = self.len.checked_sub(1)?;
        self.items.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len
    }

    #[inline]
    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        self.items.fold(first, step)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Counted<I> {
    #[inline]
    fn next_back(&mut self) -> Option<I::Item> {
        self.len = self.len.checked_sub(1)?;
        self.items.next_back()
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}
