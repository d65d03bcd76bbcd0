//! Queries: items, filters, the block loop and vector dispatch.

mod adapters;
pub(crate) mod block_loop;
mod components;
mod data;
mod filter;
mod iter;
mod parallel;
#[cfg(feature = "parallel")]
pub(crate) mod payoff;
mod selection;
pub(crate) mod spread;
mod supply;
#[cfg(feature = "parallel")]
pub(crate) mod threads;
pub(crate) mod width;

pub use adapters::EntityChunk;
pub(crate) use data::At;
pub use data::{HasData, QueryData, ReadOnlyData};
pub use filter::{Added, Changed, HasFilter, Or, QueryFilter, Stateless, With, Without};
pub use iter::{Chunks, QueryIter};
pub(crate) use selection::{Selection, Span};
pub use width::VectorWidth;

use crate::{Entity, Error};
use core::marker::PhantomData;
use core::ops::{Bound, RangeBounds};

type ReadItem<'a, D> = <<D as QueryData>::ReadOnly as QueryData>::Item<'a>;

/// The entities that have the data `D` and pass the filter `F`: a system parameter, and what
/// [`World::query`](crate::World::query) returns.
///
/// Entities come by ascending index, after the rows of a group that has all of `D`. Methods on
/// `&self` yield shared references and mark nothing. A query that writes is not `Send`; use
/// [`par_for_each`](Self::par_for_each) to write on several threads.
pub struct Query<'w, D: QueryData, F: QueryFilter = ()> {
    selection: Selection<D, F>,
    borrow: PhantomData<(&'w (), *const ())>,
}

// SAFETY: read-only data marks nothing, and components are `Sync`.
#[diagnostic::do_not_recommend]
unsafe impl<D: ReadOnlyData, F: QueryFilter> Send for Query<'_, D, F> {}
// SAFETY: methods on `&self` only read.
unsafe impl<D: QueryData, F: QueryFilter> Sync for Query<'_, D, F> {}

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// # Safety
    /// The caller has the selection's access for the lifetime of the result, and no other thread
    /// marks the columns that it writes.
    #[inline(always)]
    pub(crate) unsafe fn new(selection: Selection<D, F>) -> Self {
        Self { selection, borrow: PhantomData }
    }

    /// The read-only item of each match.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn iter(&self) -> QueryIter<'_, D::ReadOnly, F> {
        // SAFETY: `&self` gives the right to read.
        unsafe { QueryIter::new(self.selection.read_only()) }
    }

    /// The item of each match. Each `&mut T` that it yields counts as a change.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn iter_mut(&mut self) -> QueryIter<'_, D, F> {
        // SAFETY: `&mut self` gives the access.
        unsafe { QueryIter::new(self.selection) }
    }

    /// Calls `body` for each match, in the vectorized loop that per-entity systems use.
    #[inline]
    pub fn for_each(&mut self, body: impl FnMut(D::Item<'_>)) {
        let selection = self.selection;
        // SAFETY: `&mut self` gives the access, and `wide` is only set if the processor allows it.
        unsafe {
            width::dispatch!(selection.core.wide, WIDE => block_loop::run_all::<D, F, block_loop::InOrder, WIDE>(selection, false, body));
        }
    }

    /// The read-only item of an entity, if it is alive and matches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn get(&self, entity: Entity) -> Option<ReadItem<'_, D>> {
        let (at, bit) = self.selection.read_only().find(entity)?;
        // SAFETY: `&self` gives the right to read.
        Some(unsafe { D::ReadOnly::item(at, bit) })
    }

    /// The item of an entity, if it is alive and matches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        let (at, bit) = self.selection.find(entity)?;
        // SAFETY: `&mut self` gives the access.
        unsafe {
            D::open_marks(at);
            Some(D::item(at, bit))
        }
    }

    /// Whether the entity is alive and matches.
    #[inline]
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        self.selection.find(entity).is_some()
    }

    /// The read-only item of the only match.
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
        self.selection.count()
    }

    /// Whether nothing matches.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.selection.spans().next().is_none()
    }

    /// The matches as read-only slices, all of one length within a chunk, which may be as low as 1.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn chunks(&self) -> Chunks<'_, D::ReadOnly, F> {
        // SAFETY: `&self` gives the right to read.
        unsafe { Chunks::new(self.selection.read_only()) }
    }

    /// The matches as slices. A `&mut [T]`, or a written `Mut<[T]>`, marks its whole chunk.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn chunks_mut(&mut self) -> Chunks<'_, D, F> {
        // SAFETY: `&mut self` gives the access.
        unsafe { Chunks::new(self.selection) }
    }

    /// The read-only items of the listed entities, in that order. Those that do not match are left out.
    pub fn iter_many(&self, entities: impl IntoIterator<Item = Entity>) -> impl Iterator<Item = ReadItem<'_, D>> {
        entities.into_iter().filter_map(|entity| self.get(entity))
    }

    /// Calls `body` for each listed entity that matches, in that order, once per mention.
    pub fn for_each_many(&mut self, entities: impl IntoIterator<Item = Entity>, mut body: impl FnMut(D::Item<'_>)) {
        for entity in entities {
            if let Some(item) = self.get_mut(entity) {
                body(item);
            }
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
        Self { selection: self.selection.within(start, end), ..self }
    }

    /// The same query for a shorter time, to pass on or to narrow with [`within`](Self::within).
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> Query<'_, D, F> {
        Query { ..*self }
    }
}

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, D, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query gives up its access.
        unsafe { QueryIter::new(self.selection) }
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
