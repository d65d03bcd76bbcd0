//! Pairs each item and filter with what it touches in a world, and with the way to get there.

#![allow(unsafe_code)]

use super::matches::Scope;
use super::{
    Absent, Added, AnyOf, Changed, Copied, Matches, MatchesOf, Optional, Or, QueryData, QueryFilter, Shortcuts,
};
use super::{Disabled, IncludeDisabled, Present, With, Without, written_columns};
use crate::base::bits::{Bits, Marks};
use crate::base::cell::SystemCell;
use crate::base::tuples::for_tuples;
use crate::change::{Mut, Watch};
use crate::component::{Component, Tracked};
use crate::entity::Entity;
use crate::store::{Access, Declared, Has, Kind, Slot, Store};

/// A world, and the slots of a system that is starting in it. Each slot stands for an access that the plan allows.
pub struct Fetch<'w, W> {
    pub(crate) store: &'w Store<W>,
    slots: core::slice::Iter<'w, SystemCell<Slot>>,
    /// Whether other systems may be running.
    pub(crate) shared: bool,
}

impl<'w, W> Fetch<'w, W> {
    /// # Safety
    /// The slots are those of one system of this world, whose turn it is for `'w`.
    #[inline(always)]
    pub(crate) unsafe fn for_system(store: &'w Store<W>, slots: &'w [SystemCell<Slot>], shared: bool) -> Self {
        Self { store, slots: slots.iter(), shared }
    }

    #[inline(always)]
    pub(super) fn for_world(store: &'w Store<W>) -> Self {
        Self { store, slots: [].iter(), shared: false }
    }

    #[inline(always)]
    pub(crate) fn next_slot(&mut self) -> &'w mut Slot {
        // SAFETY: a system alone uses its slots, and the iterator gives each once.
        unsafe { self.slots.next().unwrap_or_else(|| wrong_slot()).write() }
    }

    /// The same for the first `len` slots that remain, which this one then passes over.
    #[inline(always)]
    pub(crate) fn split_off(&mut self, len: usize) -> Self {
        let (first, rest) = self.slots.as_slice().split_at(len);
        self.slots = rest.iter();
        Self { slots: first.iter(), ..*self }
    }

    /// Starts the look of the subscriber in the next slot, at the changes to `T`.
    #[inline(always)]
    fn changes<T>(&mut self) -> (&'w Marks, &'w Bits)
    where
        W: Has<T>,
    {
        let view = self.store.view::<T>();
        match *self.next_slot() {
            Slot::Subscriber { column, position } if column == W::ID => {
                // SAFETY: the slot makes the subscriber this system's, and the plan keeps other writers from it.
                (unsafe { view.begin_look(position, self.shared) }, view.present())
            }
            _ => wrong_slot(),
        }
    }

    /// # Safety
    /// The caller has the right to the access of `D`, and has not begun to write.
    #[inline(always)]
    pub(super) unsafe fn matches<D: QueryData, F: QueryFilter>(&mut self) -> MatchesOf<'w, D, F>
    where
        W: Declared + HasData<D> + HasFilter<F>,
    {
        let (data, shared) = (<W as HasData<D>>::view(self.store), self.shared);
        if const { D::WRITES_HISTORY } {
            // SAFETY: the caller may write these columns, and has not begun to.
            written_columns::<D>(data, |column| unsafe { column.begin_writing(shared) });
        }
        let scope = Scope::new(self.store.state(), self.store.disabled(), const { Shortcuts::of::<W, D, F>() });
        Matches { matcher: (data, <W as HasFilter<F>>::view(self)), scope }
    }
}

#[cold]
pub(crate) fn wrong_slot() -> ! {
    unreachable!("a parameter takes the slots that it declares")
}

/// A world that lists every component of `D`.
///
/// # Safety
/// The view is of the store that is given and of the types of `D`, and `ACCESS` covers all that `D` does with it.
pub unsafe trait HasData<D: QueryData>: Sized {
    /// What the data reads and writes.
    const ACCESS: Access;

    /// Its columns.
    fn view(store: &Store<Self>) -> D::View<'_>;
}

/// [`HasData`] with the data first, which is the form that a derive in another crate may implement.
///
/// # Safety
/// As for [`HasData`].
pub unsafe trait DataIn<W>: QueryData {
    /// What the data reads and writes.
    const ACCESS: Access;

    /// Its columns.
    fn view(store: &Store<W>) -> Self::View<'_>;
}

// SAFETY: the two traits have one contract.
unsafe impl<W, D: DataIn<W>> HasData<D> for W {
    const ACCESS: Access = D::ACCESS;

    #[inline(always)]
    fn view(store: &Store<W>) -> D::View<'_> {
        D::view(store)
    }
}

/// A world that lists every component of the data `D` and the filter `F`. Use it as a bound in code that is generic
/// over a query.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
/// fn census<D: ecs::ReadOnlyData, F: ecs::Stateless>(world: &impl ecs::HasQuery<D, F>) -> usize {
///     world.query_filtered::<D, F>().count()
/// }
/// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
/// game.spawn(Health(3));
/// assert_eq!(census::<&Health, Without<Player>>(&game), 1);
/// ```
pub trait HasQuery<D: QueryData, F: QueryFilter = ()>: Declared + HasData<D> + HasFilter<F> {}

impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter> HasQuery<D, F> for W {}

/// A world that lists every component of `F`.
///
/// # Safety
/// The view is of the store that is given, is covariant, and passes only entities that meet what `ACCESS` states.
pub unsafe trait HasFilter<F: QueryFilter>: Sized {
    /// What the filter requires, excludes and subscribes to.
    const ACCESS: Access;

    /// The entities that pass. It takes the slots that `ACCESS` implies.
    fn view<'w>(fetch: &mut Fetch<'w, Self>) -> F::View<'w>;
}

macro_rules! has_data {
    ($([$($generics:tt)*] $data:ty: $access:expr, |$store:ident| $view:expr;)*) => {$(
        // SAFETY: each row below takes the access and the view from one `Has`, or from its members in one order.
        unsafe impl<$($generics)*> DataIn<W> for $data {
            const ACCESS: Access = $access;

            #[inline(always)]
            fn view($store: &Store<W>) -> <$data as QueryData>::View<'_> {
                $view
            }
        }
    )*};
}

has_data! {
    [W: Has<T>, T: Component] &T: Access::One(Kind::Read, <W as Has<T>>::ID), |store| store.view::<T>();
    [W: Has<T>, T: Component] &mut T: Access::One(Kind::Write, <W as Has<T>>::ID), |store| store.view::<T>();
    [W: Has<T>, T: Component] Mut<'_, T>: Access::One(Kind::Write, <W as Has<T>>::ID), |store| store.view::<T>();
    [W: Has<T>, T: Component + Copy] Copied<T>: Access::One(Kind::Read, <W as Has<T>>::ID), |store| store.view::<T>();
    [W: Has<T>, T] Present<T>:
        Access::Optional(&[Access::One(Kind::With, <W as Has<T>>::ID)]), |store| Optional(store.view::<T>().present());
    [W] Entity: Access::NONE, |store| &store.state().entities;
    [W] (): Access::NONE, |_store| ();
    [W: HasData<D>, D: QueryData] Option<D>:
        Access::Optional(&[<W as HasData<D>>::ACCESS]), |store| Optional(<W as HasData<D>>::view(store));
}

macro_rules! has_filter {
    ($([$($generics:tt)*] $filter:ty: $access:expr, |$fetch:ident| $view:expr;)*) => {$(
        // SAFETY: each row below takes the access and the view from one `Has`, or from its members in one order.
        unsafe impl<$($generics)*> HasFilter<$filter> for W {
            const ACCESS: Access = $access;

            #[inline(always)]
            fn view<'w>($fetch: &mut Fetch<'w, W>) -> <$filter as QueryFilter>::View<'w> {
                $view
            }
        }
    )*};
}

has_filter! {
    [W: Has<T>, T] With<T>: Access::One(Kind::With, <W as Has<T>>::ID), |fetch| fetch.store.view::<T>().present();
    [W: Has<T>, T] Without<T>:
        Access::One(Kind::Without, <W as Has<T>>::ID), |fetch| Absent(fetch.store.view::<T>().present());
    [W: Has<T>, T: Component] Added<T>:
        Access::One(Kind::Subscribe(Watch::Added), <W as Has<T>>::ID), |fetch| fetch.changes::<T>();
    [W: Has<T::Component>, T: Tracked] Changed<T>:
        Access::One(Kind::Subscribe(Watch::Changed(T::PART)), <W as Has<T::Component>>::ID),
        |fetch| fetch.changes::<T::Component>();
    [W: Declared] Disabled: Access::One(Kind::With, W::CATALOG.disabled()), |fetch| fetch.store.disabled();
    [W: Declared] IncludeDisabled: Access::Optional(&[<W as HasFilter<Disabled>>::ACCESS]), |_fetch| ();
    [W] (): Access::NONE, |_fetch| ();
}

macro_rules! has_tuple {
    ($($T:ident $n:tt)*) => {
        has_data! {
            [W: $(HasData<$T> +)* Sized, $($T: QueryData),*] ($($T,)*):
                Access::All(&[$(<W as HasData<$T>>::ACCESS),*]), |store| ($(<W as HasData<$T>>::view(store),)*);
        }

        has_filter! {
            [W: $(HasFilter<$T> +)* Sized, $($T: QueryFilter),*] ($($T,)*):
                Access::All(&[$(<W as HasFilter<$T>>::ACCESS),*]), |fetch| ($(<W as HasFilter<$T>>::view(fetch),)*);
            [W: $(HasFilter<$T> +)* Sized, $($T: QueryFilter),*] Or<($($T,)*)>:
                Access::Optional(&[$(<W as HasFilter<$T>>::ACCESS),*]),
                |fetch| AnyOf(($(<W as HasFilter<$T>>::view(fetch),)*));
        }
    };
}
for_tuples!(has_tuple);
