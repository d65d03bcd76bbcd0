//! The only match of a query, as a parameter.

#![forbid(unsafe_code)]

use super::optional::READY;
use super::{Param, Repeatable, Shareable, param_like};
use crate::component::refuse_split;
use crate::query::{Query, QueryData, QueryFilter, ReadOnlyData};
use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// A system parameter that dereferences to the item of the only entity that has the data `D` and passes the filter `F`.
/// Without exactly one, the system is skipped; take `Option<Single<D, F>>` to run anyway.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
/// #[system] fn rest(mut health: ecs::Single<&mut Health, With<Player>>) { health.0 += 1; }
/// # schedule! { Tick { stage update { rest } } }
/// # world! { struct Game { components: [Health, Player], schedules: [Tick] } } let mut game = Game::default();
/// game.run::<Tick>(); // There is no player yet.
/// let hero = game.spawn((Health(10), Player));
/// game.run::<Tick>();
/// assert_eq!(game.get::<Health>(hero).unwrap().0, 11);
/// ```
pub struct Single<'a, D: QueryData, F: QueryFilter = ()> {
    item: D::Item<'a>,
    filter: PhantomData<fn() -> F>,
}

impl<'a, D: QueryData, F: QueryFilter> Single<'a, D, F> {
    /// Wraps an item, so that a test can call a system directly.
    #[inline(always)]
    pub fn new(item: D::Item<'a>) -> Self {
        Self { item, filter: PhantomData }
    }

    /// The item, as for taking a tuple apart.
    #[inline(always)]
    pub fn into_inner(self) -> D::Item<'a> {
        self.item
    }
}

impl<'a, D: QueryData, F: QueryFilter> Deref for Single<'a, D, F> {
    type Target = D::Item<'a>;

    #[inline(always)]
    fn deref(&self) -> &D::Item<'a> {
        &self.item
    }
}

impl<'a, D: QueryData, F: QueryFilter> DerefMut for Single<'a, D, F> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut D::Item<'a> {
        &mut self.item
    }
}

impl<'a, D: QueryData<Item<'a>: fmt::Debug>, F: QueryFilter> fmt::Debug for Single<'a, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.item.fmt(f)
    }
}

impl<D: QueryData, F: QueryFilter> Param for Option<Single<'_, D, F>> {
    type Item<'a> = Option<Single<'a, D, F>>;
    /// With the index of the only match.
    type Held<'w> = (Query<'w, D, F>, Option<usize>);
    type Needs = ();
    type Part = ();
    const ORDERED: bool = Query::<D, F>::ORDERED;
    const LOOKS_UP: bool = true;
    const SHAREABLE: bool = Query::<D, F>::SHAREABLE;

    #[inline(always)]
    fn item<'a>((query, index): &'a mut Self::Held<'_>) -> Self::Item<'a> {
        const { refuse_split(D::SPLIT, "take `Single<ecs::Copied<T>>` to read it, or a `Query` and `for_each` to write it") };
        query.reborrow().into_item((*index)?).map(Single::new)
    }

    #[inline(always)]
    fn fork<'a>((query, index): &'a Self::Held<'_>, (): &'a mut ()) -> Self::Held<'a> {
        (query.share(), *index)
    }
}

impl<D: QueryData, F: QueryFilter> Param for Single<'_, D, F> {
    type Item<'a> = Single<'a, D, F>;
    type Needs = ();
    const SKIPS: bool = true;
    param_like!(Option<Single<'static, D, F>>, |single| single.expect(READY));
}

impl<D: QueryData, F: QueryFilter> Repeatable for Single<'_, D, F> {}

#[diagnostic::do_not_recommend]
impl<D: ReadOnlyData, F: QueryFilter> Shareable for Single<'_, D, F> {}
