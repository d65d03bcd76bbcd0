//! The filter language of `#[filter(..)]` and `Query`.

use crate::Component;
use crate::bits::{Bits, Level, Marks};
use crate::change::{Tracked, Watch};
use crate::storage::ColumnView;
use crate::system::{Access, Fetch, Kind, Slot};
use crate::tuples::for_tuples;
use crate::world::Has;
use core::marker::PhantomData;

/// A condition on entities: [`With`], [`Without`], [`Added`], [`Changed`], [`Or`], or a tuple of
/// up to 12 filters that must all hold.
///
/// # Safety
/// Not for implementing outside this crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "the filters are `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>` and `Or<(..)>`; perhaps you mean `With<{Self}>`"
)]
pub unsafe trait QueryFilter {
    #[doc(hidden)]
    type View: Copy + Send + Sync;

    /// Whether only entities with some component match, which proves them alive.
    #[doc(hidden)]
    const REQUIRES: bool;

    /// Exact at the leaf level, and a superset above it.
    #[doc(hidden)]
    fn word(view: Self::View, level: Level, position: usize) -> u64;

    /// The leaf word of a block whose bit the middle word has, which spares a bounds check.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn admitted(view: Self::View, block: usize) -> u64 {
        Self::word(view, Level::Leaf, block)
    }

    /// Consumes the changes. The system has finished, and the view is not used again.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn finish(_view: Self::View) {}
}

/// A filter without `Added` and `Changed`, which needs no system to remember a last run.
///
/// # Safety
/// The filter uses no slot.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a query on the world",
    note = "`Added` and `Changed` mean \"since this system last ran\"; move the query into a system"
)]
pub unsafe trait Stateless: QueryFilter {}

/// A world that lists every component of `F`.
///
/// # Safety
/// `ACCESS` covers all that the view can reach, and `view` takes the slots that it implies.
pub unsafe trait HasFilter<F: QueryFilter> {
    /// What the filter requires, excludes and observes.
    const ACCESS: Access;

    /// # Safety
    /// `fetch` is of this world and at this filter's slots, and the caller has the right to `ACCESS`.
    unsafe fn view(fetch: &mut Fetch) -> F::View;
}

/// Entities that have `T`. It does not read the value, so it conflicts with nothing.
pub struct With<T>(PhantomData<fn() -> T>);

/// Entities that lack `T`.
pub struct Without<T>(PhantomData<fn() -> T>);

/// Entities that got `T` since the system last ran, and still have it.
pub struct Added<T>(PhantomData<fn() -> T>);

/// Entities whose `T` was inserted or written since the system last ran, other than by the system
/// itself. `T` is a component, or a tracked field as [`field!`](crate::field) names it.
pub struct Changed<T>(PhantomData<fn() -> T>);

/// Entities that pass any filter of the tuple `T`.
pub struct Or<T>(PhantomData<fn() -> T>);

// SAFETY: presence proves an entity alive.
unsafe impl<T> QueryFilter for With<T> {
    type View = &'static Bits;
    const REQUIRES: bool = true;

    #[inline(always)]
    fn word(view: &'static Bits, level: Level, position: usize) -> u64 {
        view.level(level, position)
    }

    #[inline(always)]
    unsafe fn admitted(view: &'static Bits, block: usize) -> u64 {
        // SAFETY: the summary bit of the block is set.
        unsafe { view.word_unchecked(block) }
    }
}

// SAFETY: it claims to require nothing.
unsafe impl<T> QueryFilter for Without<T> {
    type View = &'static Bits;
    const REQUIRES: bool = false;

    #[inline(always)]
    fn word(view: &'static Bits, level: Level, position: usize) -> u64 {
        if matches!(level, Level::Leaf) { !view.word(position) } else { u64::MAX }
    }
}

macro_rules! presence_filter {
    ($name:ident) => {
        // SAFETY: it takes no slot.
        unsafe impl<T> Stateless for $name<T> {}

        // SAFETY: presence only changes while no system runs.
        unsafe impl<W: Has<T>, T> HasFilter<$name<T>> for W {
            const ACCESS: Access = Access::One(Kind::$name, <W as Has<T>>::ID);

            #[inline(always)]
            unsafe fn view(fetch: &mut Fetch) -> &'static Bits {
                // SAFETY: `fetch` is of a `W`.
                unsafe { &fetch.column::<W, T>().column.present }
            }
        }
    };
}
presence_filter!(With);
presence_filter!(Without);

/// An observer's set during one run.
#[derive(Clone, Copy)]
pub struct Observed {
    bits: *const Marks,
    column: ColumnView<'static>,
    position: usize,
}

// SAFETY: `bits` is only read until `finish`.
unsafe impl Send for Observed {}
// SAFETY: as above.
unsafe impl Sync for Observed {}

macro_rules! change_filter {
    ($name:ident<$bound:ident>, $component:ty, $watch:expr) => {
        // SAFETY: the set is ANDed with presence, which proves an entity alive.
        unsafe impl<T: $bound> QueryFilter for $name<T> {
            type View = Observed;
            const REQUIRES: bool = true;

            #[inline(always)]
            fn word(view: Observed, level: Level, position: usize) -> u64 {
                // SAFETY: the set is fixed until `finish`.
                unsafe { &*view.bits }.level(level, position) & view.column.column.present.level(level, position)
            }

            #[inline(always)]
            unsafe fn admitted(view: Observed, block: usize) -> u64 {
                // SAFETY: the set is fixed until `finish`, and both have the summary bit of the block.
                unsafe { (*view.bits).summarized_word(block) & view.column.column.present.word_unchecked(block) }
            }

            #[inline(always)]
            unsafe fn finish(view: Observed) {
                // SAFETY: same contract.
                unsafe { view.column.end_observing(view.position) }
            }
        }

        // SAFETY: `Observe` counts as a read of the component, and has one slot.
        unsafe impl<W: Has<$component>, T: $bound> HasFilter<$name<T>> for W {
            const ACCESS: Access = Access::One(Kind::Observe($watch), <W as Has<$component>>::ID);

            #[inline(always)]
            unsafe fn view(fetch: &mut Fetch) -> Observed {
                // SAFETY: `fetch` is of a `W`, whose system is starting.
                unsafe {
                    let Slot::Observer { position, .. } = *fetch.slot() else { unreachable!() };
                    let column = fetch.column::<W, $component>();
                    Observed { bits: column.begin_observing(position, fetch.shared), column, position }
                }
            }
        }
    };
}
change_filter!(Added<Component>, T, Watch::Added);
change_filter!(Changed<Tracked>, T::Component, Watch::Changed(T::PART));

// SAFETY: it claims to require nothing.
unsafe impl QueryFilter for () {
    type View = ();
    const REQUIRES: bool = false;

    #[inline(always)]
    fn word((): (), _: Level, _: usize) -> u64 {
        u64::MAX
    }
}

// SAFETY: it takes no slot.
unsafe impl Stateless for () {}

// SAFETY: it reaches nothing.
unsafe impl<W> HasFilter<()> for W {
    const ACCESS: Access = Access::NONE;

    #[inline(always)]
    unsafe fn view(_: &mut Fetch) {}
}

/// All of the filters, or any of them.
macro_rules! combine {
    ($filter:ty, $access:ident, $any:literal, $($T:ident $n:tt)*) => {
        // SAFETY: all of several filters require what one does, and any of them what all do.
        unsafe impl<$($T: QueryFilter),*> QueryFilter for $filter {
            type View = ($($T::View,)*);
            const REQUIRES: bool = if $any { $($T::REQUIRES)&&* } else { $($T::REQUIRES)||* };

            #[inline(always)]
            fn word(view: Self::View, level: Level, position: usize) -> u64 {
                let words = ($($T::word(view.$n, level, position),)*);
                if $any { $(words.$n)|* } else { $(words.$n)&* }
            }

            #[inline(always)]
            unsafe fn admitted(view: Self::View, block: usize) -> u64 {
                // SAFETY: unless any member will do, the middle word of each has the bit.
                if $any { Self::word(view, Level::Leaf, block) } else { unsafe { $($T::admitted(view.$n, block))&* } }
            }

            #[inline(always)]
            unsafe fn finish(view: Self::View) {
                // SAFETY: same contract.
                unsafe { $($T::finish(view.$n);)* }
            }
        }

        // SAFETY: no member takes a slot.
        unsafe impl<$($T: Stateless),*> Stateless for $filter {}

        // SAFETY: the access is that of all members, whose slots are taken in the same order.
        unsafe impl<W: $(HasFilter<$T> +)* Sized, $($T: QueryFilter),*> HasFilter<$filter> for W {
            const ACCESS: Access = Access::$access(&[$(<W as HasFilter<$T>>::ACCESS),*]);

            #[inline(always)]
            unsafe fn view(fetch: &mut Fetch) -> ($($T::View,)*) {
                // SAFETY: same contract.
                unsafe { ($(<W as HasFilter<$T>>::view(fetch),)*) }
            }
        }
    };
}

macro_rules! tuple_filter {
    ($($T:ident $n:tt)*) => {
        combine!(($($T,)*), All, false, $($T $n)*);
        combine!(Or<($($T,)*)>, Optional, true, $($T $n)*);
    };
}
for_tuples!(tuple_filter);
