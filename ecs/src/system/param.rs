//! The parameters of a system other than the current entity's components.

use super::{Access, Fetch};
use crate::query::{HasData, HasFilter, QueryData, QueryFilter, ReadOnlyData, Selection, Span};
use crate::tuples::for_tuples;
use crate::world::Declared;
use crate::{Entity, Query};

/// A type that a system can take.
///
/// # Safety
/// An item gives no more access than [`HasParam::ACCESS`] declares, and none beyond its lifetime.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "for a component write `#[read] x: &T` or `#[write] x: &mut T`; for a resource, `Res<T>` or `ResMut<T>`",
    note = "the others are `Entity`, `Query`, `Local`, `Commands`, `Spawner`, `Ctx`, and the readers and writers"
)]
pub unsafe trait Param {
    /// What the function receives.
    type Item<'a>;
    /// What is kept for the length of a run.
    type Held;
    /// What it keeps or needs that a [`Visit`](crate::world::Visit) must see.
    type Needs;
    /// What it gathers on each thread of a parallel system.
    type Part: Default + Send;
    /// Whether the order of calls can show in what it does.
    const ORDERED: bool = true;
    /// Whether it looks up other entities, which no vector code does.
    const LOOKS_UP: bool = false;
    /// Whether it gathers over a span what it is told about the current entity.
    const GATHERS: bool = false;

    /// # Safety
    /// The run is under way, and no earlier item is alive.
    unsafe fn item(held: &mut Self::Held) -> Self::Item<'_>;

    /// # Safety
    /// No item is alive, and a per-entity system is about to run this span.
    #[inline(always)]
    unsafe fn begin_span(_held: &mut Self::Held, _span: Span) {}

    /// [`Param::item`] for the call with one entity.
    ///
    /// # Safety
    /// As there. The entity is at `bit` of the span under way, whose bits come in ascending order if `ORDERED`.
    #[inline(always)]
    unsafe fn item_for(held: &mut Self::Held, _entity: Entity, _bit: usize) -> Self::Item<'_> {
        // SAFETY: same contract.
        unsafe { Self::item(held) }
    }

    /// # Safety
    /// No item is alive, and the span has just ended without a panic.
    #[inline(always)]
    unsafe fn end_span(_held: &mut Self::Held) {}

    /// # Safety
    /// The run has ended without a panic, and no item is alive.
    #[inline(always)]
    unsafe fn finish(_held: Self::Held) {}

    /// A copy that writes to `part`, or to the system's own buffers if there is none.
    ///
    /// # Safety
    /// The parameter is [`Shareable`]. The result outlives neither argument.
    unsafe fn fork(_held: &Self::Held, _part: Option<&mut Self::Part>) -> Self::Held {
        unreachable!("only a shareable parameter is forked")
    }

    /// Appends a part to the system's own buffers.
    ///
    /// # Safety
    /// No fork is alive.
    #[inline(always)]
    unsafe fn merge(_held: &Self::Held, _part: Self::Part) {}
}

/// A world that lists all that `P` names.
///
/// # Safety
/// `hold` reaches only what `ACCESS` declares, and takes exactly the slots that it implies.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` cannot provide `{P}`",
    note = "`Commands<W>` and `Spawner<W>` must name the world that runs the system; in a library, add a type parameter `W`"
)]
pub unsafe trait HasParam<P: Param> {
    /// What the parameter touches.
    const ACCESS: Access;

    /// # Safety
    /// `fetch` is of this world and at this parameter's slots, and the plan allows `ACCESS` now.
    unsafe fn hold(fetch: &mut Fetch) -> P::Held;
}

/// A parameter that a per-entity or per-edge system can take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a system that runs once per entity",
    label = "the first entity would read it all",
    note = "move it to a system without `#[read]`, `#[write]` and `Entity` parameters, and reach entities with a `Query`"
)]
pub trait Repeatable {}

/// A parameter that the threads of a parallel system can share.
///
/// # Safety
/// [`Param::fork`] is implemented, and forks with their own parts can be used at the same time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared between the threads of a `#[system(parallel)]`",
    note = "drop `parallel`, or use `Res`, a read-only `Query`, `Commands` or `EventWriter`; `Query::par_reduce` sums on threads"
)]
pub unsafe trait Shareable {}

/// The items of a [`Param`] that only reads, and whose `Held` is `Copy`.
macro_rules! read_only_param {
    () => {
        type Needs = ();
        type Part = ();
        const ORDERED: bool = false;

        #[inline(always)]
        unsafe fn fork(held: &Self::Held, _: Option<&mut ()>) -> Self::Held {
            *held
        }
    };
}
pub(crate) use read_only_param;

/// Hides the crate's own type in the public `Held`.
pub struct HeldQuery<D: QueryData, F: QueryFilter>(Selection<D, F>);

// SAFETY: the query's lifetime is that of the item.
unsafe impl<D: QueryData, F: QueryFilter> Param for Query<'_, D, F> {
    type Item<'a> = Query<'a, D, F>;
    type Held = HeldQuery<D, F>;
    type Needs = ();
    type Part = ();
    const ORDERED: bool = D::EAGER || D::LAZY;
    const LOOKS_UP: bool = true;

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> Query<'_, D, F> {
        // SAFETY: the plan gives the access, and lets no other writer of its columns overlap.
        unsafe { Query::new(held.0) }
    }

    #[inline(always)]
    unsafe fn finish(held: Self::Held) {
        // SAFETY: same contract.
        unsafe { F::finish(held.0.filter) }
    }

    #[inline(always)]
    unsafe fn fork(held: &Self::Held, _: Option<&mut ()>) -> Self::Held {
        HeldQuery(held.0)
    }
}

impl<D: QueryData, F: QueryFilter> Repeatable for Query<'_, D, F> {}

// SAFETY: a read-only query is `Sync`.
#[diagnostic::do_not_recommend]
unsafe impl<D: ReadOnlyData, F: QueryFilter> Shareable for Query<'_, D, F> {}

// SAFETY: the access and the slots are those of the data and the filter.
unsafe impl<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter> HasParam<Query<'_, D, F>> for W {
    const ACCESS: Access = Access::Query(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS]);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> HeldQuery<D, F> {
        // SAFETY: same contract.
        HeldQuery(unsafe { Selection::new::<W>(fetch) })
    }
}

macro_rules! tuple_param {
    ($($T:ident $n:tt)*) => {
        // SAFETY: each method forwards its contract to the members.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($T: Param),*> Param for ($($T,)*) {
            type Item<'a> = ($($T::Item<'a>,)*);
            type Held = ($($T::Held,)*);
            type Needs = ($($T::Needs,)*);
            type Part = ($($T::Part,)*);
            const ORDERED: bool = false $(|| $T::ORDERED)*;
            const LOOKS_UP: bool = false $(|| $T::LOOKS_UP)*;
            const GATHERS: bool = false $(|| $T::GATHERS)*;

            #[inline(always)]
            unsafe fn item(held: &mut Self::Held) -> Self::Item<'_> {
                // SAFETY: same contract.
                unsafe { ($($T::item(&mut held.$n),)*) }
            }

            #[inline(always)]
            unsafe fn begin_span(held: &mut Self::Held, span: Span) {
                // SAFETY: same contract.
                unsafe { $($T::begin_span(&mut held.$n, span);)* }
            }

            #[inline(always)]
            unsafe fn item_for(held: &mut Self::Held, entity: Entity, bit: usize) -> Self::Item<'_> {
                // SAFETY: same contract.
                unsafe { ($($T::item_for(&mut held.$n, entity, bit),)*) }
            }

            #[inline(always)]
            unsafe fn end_span(held: &mut Self::Held) {
                // SAFETY: same contract.
                unsafe { $($T::end_span(&mut held.$n);)* }
            }

            #[inline(always)]
            unsafe fn finish(held: Self::Held) {
                // SAFETY: same contract.
                unsafe { $($T::finish(held.$n);)* }
            }

            #[inline(always)]
            #[allow(unused_mut)]
            unsafe fn fork(held: &Self::Held, mut part: Option<&mut Self::Part>) -> Self::Held {
                // SAFETY: same contract.
                unsafe { ($($T::fork(&held.$n, part.as_mut().map(|part| &mut part.$n)),)*) }
            }

            #[inline(always)]
            unsafe fn merge(held: &Self::Held, part: Self::Part) {
                // SAFETY: same contract.
                unsafe { $($T::merge(&held.$n, part.$n);)* }
            }
        }

        impl<$($T: Repeatable),*> Repeatable for ($($T,)*) {}

        // SAFETY: `fork` forks each member with its own part.
        unsafe impl<$($T: Shareable),*> Shareable for ($($T,)*) {}

        // SAFETY: the access is that of all members, whose slots are taken in the same order.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<W: $(HasParam<$T> +)* Sized, $($T: Param),*> HasParam<($($T,)*)> for W {
            const ACCESS: Access = Access::All(&[$(<W as HasParam<$T>>::ACCESS),*]);

            #[inline(always)]
            unsafe fn hold(fetch: &mut Fetch) -> ($($T::Held,)*) {
                // SAFETY: same contract.
                unsafe { ($(<W as HasParam<$T>>::hold(fetch),)*) }
            }
        }
    };
}
tuple_param!();
for_tuples!(tuple_param);
