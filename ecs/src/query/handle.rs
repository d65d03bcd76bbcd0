//! The right to a query's data, as a value that the borrow checker follows.

#![allow(unsafe_code)]

use super::api::TO_LOOK_UP;
use super::ids::Ids;
use super::span_runner::{Marking, OneByOne, run_span};
use super::{At, Fetch, HasData, HasFilter, Loop, Matches, MatchesOf, QueryData, QueryFilter, ReadOnlyData, Stateless};
use crate::base::bits::bit;
use crate::base::cell::{Covariant, Family};
use crate::base::width::Baseline;
use crate::component::refuse_split;
use crate::entity::{Entity, Error};
use crate::storage::Span;
use crate::store::{Access, Declared, Store, check_query};
use core::marker::PhantomData;

/// The entities that have the data `D` and pass the filter `F`: a system parameter, and what
/// [`World::query`](crate::World::query) returns.
///
/// Entities come by ascending index, after the rows of a group that has all of `D`. Methods on
/// `&self` yield shared references and mark nothing. A query that writes is not `Send`; use
/// [`par_for_each`](Self::par_for_each) to write on several threads.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system]
/// fn heal_weakest(mut units: Query<&mut Health>) {
///     if let Some(health) = units.iter_mut().min_by_key(|health| health.0) { health.0 += 5; }
/// }
/// # world! { struct Game { components: [Health] } } let mut game = Game::default();
/// game.spawn_batch([Health(10), Health(2)]);
/// heal_weakest(game.query_mut());
/// assert!(game.query::<&Health>().iter().map(|health| health.0).eq([10, 7]));
/// ```
pub struct Query<'w, D: QueryData, F: QueryFilter = ()> {
    /// Invariant: its holder has the access of `D` and `F` for `'w`, and no other thread marks what `D` writes.
    matches: Covariant<'w, Views<D, F>>,
    /// Invariant: they were made of the scope of `matches`.
    ids: Ids<'w>,
    thread: PhantomData<*const ()>,
}

struct Views<D, F>(PhantomData<(D, F)>);

// SAFETY: all that `HasData` and `HasFilter` make of a world is shared references and tuples of them.
unsafe impl<D: QueryData, F: QueryFilter> Family for Views<D, F> {
    type Of<'w> = MatchesOf<'w, D, F>;
}

// SAFETY: read-only data marks nothing, and components are `Sync`.
#[diagnostic::do_not_recommend]
unsafe impl<D: ReadOnlyData, F: QueryFilter> Send for Query<'_, D, F> {}
// SAFETY: methods on `&self` only read.
unsafe impl<D: QueryData, F: QueryFilter> Sync for Query<'_, D, F> {}

impl<'w, D: QueryData, F: QueryFilter> Query<'w, D, F> {
    /// # Safety
    /// The caller has the right to the access of `D` and `F` for `'w`, and no other thread marks what `D` writes.
    #[inline(always)]
    pub(crate) unsafe fn fetch<W: Declared + HasData<D> + HasFilter<F>>(fetch: &mut Fetch<'w, W>) -> Self {
        // SAFETY: the caller has the right to the access, and nothing is written through the query before it exists.
        let matches = unsafe { fetch.matches::<D, F>() };
        Self { ids: Ids::new(&matches.scope), matches: Covariant::new(matches), thread: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn reading<W: Declared + HasData<D> + HasFilter<F>>(store: &'w Store<W>) -> Self
    where
        D: ReadOnlyData,
        F: Stateless,
    {
        const { check_query(W::CATALOG, &Access::Query(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS])) };
        // SAFETY: the data only reads, and the world is borrowed.
        unsafe { Self::fetch(&mut Fetch::for_world(store)) }
    }

    #[inline(always)]
    pub(crate) fn writing<W: Declared + HasData<D> + HasFilter<F>>(store: &'w mut Store<W>) -> Self
    where
        F: Stateless,
    {
        const { check_query(W::CATALOG, &Access::Query(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS])) };
        // SAFETY: the world is borrowed mutably, and the check above refuses data that aliases.
        unsafe { Self::fetch(&mut Fetch::for_world(store)) }
    }

    /// Which entities match. That gives no access to them.
    #[inline(always)]
    pub(super) fn matches(&self) -> MatchesOf<'w, D, F> {
        *self.matches.get()
    }

    #[inline(always)]
    pub(super) fn read_only(&self) -> Query<'_, D::ReadOnly, F> {
        let this: &Query<'_, D, F> = self;
        let Matches { matcher, scope } = this.matches();
        Query { matches: Covariant::new(Matches { matcher, scope }), ids: this.ids, thread: PhantomData }
    }

    /// The same query for a shorter time, to pass on or to narrow with [`within`](Self::within).
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn reborrow(&mut self) -> Query<'_, D, F> {
        Self { matches: Covariant::new(self.matches()), ids: self.ids, thread: PhantomData }
    }

    /// Another handle to a query that only reads, where no bound can say so.
    #[inline(always)]
    pub(crate) fn share(&self) -> Query<'_, D, F> {
        assert!(!D::EAGER && !D::LAZY, "only a query that reads is shared");
        Self { matches: Covariant::new(self.matches()), ids: self.ids, thread: PhantomData }
    }

    pub(super) fn keep_to(mut self, start: u64, end: u64) -> Self {
        self.matches.get_mut().scope = self.matches().scope.within(start, end);
        self
    }

    /// The item of the entity at an index, if one lives there and matches.
    ///
    /// # Panics
    /// If it would refer to a split component.
    #[inline(always)]
    pub(crate) fn into_item(self, index: usize) -> Option<D::Item<'w>> {
        assert!(const { D::SPLIT.is_none() });
        // SAFETY: the entity matches.
        if self.matches.get().has_index(index) { Some(unsafe { self.into_match(index) }) } else { None }
    }

    /// The same for an id.
    #[inline(always)]
    pub(super) fn into_item_of(self, entity: Entity) -> Option<D::Item<'w>> {
        assert!(const { D::SPLIT.is_none() });
        // SAFETY: the entity matches.
        if self.has(entity) { Some(unsafe { self.into_match(entity.slot()) }) } else { None }
    }

    /// Whether the entity is alive and matches.
    #[inline(always)]
    pub(super) fn has(&self, entity: Entity) -> bool {
        let matches = self.matches.get();
        self.ids.shows(&matches.scope, entity) && matches.admits(entity.slot())
    }

    /// # Safety
    /// The entity at the index matches, and no component of `D` is split.
    #[inline(always)]
    unsafe fn into_match(self, index: usize) -> D::Item<'w> {
        let view = self.matches.get().matcher.0;
        // SAFETY: the entity matches, and the query gives up its access for this one item.
        unsafe { D::item(At::prepared(view, Span::block(index / 64, bit(index))), index % 64) }
    }

    /// The items of distinct entities. If one is refused, none is made.
    #[inline]
    pub(super) fn into_items<const N: usize>(self, entities: [Entity; N]) -> Result<[D::Item<'w>; N], Error> {
        const { refuse_split(D::SPLIT, TO_LOOK_UP) };
        for (position, &entity) in entities.iter().enumerate() {
            self.check(entity)?;
            if entities[..position].contains(&entity) {
                return Err(Error::Repeated { entity });
            }
        }
        let view = self.matches().matcher.0;
        // SAFETY: the entities match, and being alive and distinct they differ in their indices. The query gives up its
        // access for their items.
        Ok(entities
            .map(Entity::slot)
            .map(|index| unsafe { D::item(At::prepared(view, Span::block(index / 64, bit(index))), index % 64) }))
    }

    /// The index of the match, if there is exactly one.
    #[inline]
    pub(crate) fn only_index(&self) -> Option<usize> {
        self.matches().only_index()
    }

    /// Calls `body` with the item at an index, in any layout.
    #[inline(always)]
    pub(crate) fn lend(self, index: usize, body: impl FnMut(D::Item<'_>)) {
        if self.matches.get().has_index(index) {
            // SAFETY: the entity matches.
            unsafe { self.lend_match(index, body) }
        }
    }

    /// The same for an id.
    #[inline(always)]
    pub(super) fn lend_of(self, entity: Entity, body: impl FnMut(D::Item<'_>)) {
        if self.has(entity) {
            // SAFETY: the entity matches.
            unsafe { self.lend_match(entity.slot(), body) }
        }
    }

    /// # Safety
    /// The entity at the index matches.
    #[inline(always)]
    unsafe fn lend_match(self, index: usize, mut body: impl FnMut(D::Item<'_>)) {
        // SAFETY: the entity matches, the query gives up its access, and no other thread marks what it writes.
        unsafe {
            if const { D::SPLIT.is_none() } {
                body(self.into_match(index));
            } else {
                run_span::<D, OneByOne, _>(
                    Baseline::<false>,
                    self.matches().matcher.0,
                    Span::block(index / 64, bit(index)),
                    Marking::ALONE,
                    #[inline(always)]
                    |_, item| body(item),
                );
            }
        }
    }

    #[inline(always)]
    pub(crate) fn into_loop(self) -> Loop<'w, 'w, D, F> {
        // SAFETY: the query gives up its access, and no other thread marks what it writes.
        unsafe { Loop::new(self.matches(), false) }
    }
}
