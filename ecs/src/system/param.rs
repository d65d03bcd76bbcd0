//! The parameters of a system other than the current entity's components.

#![forbid(unsafe_code)]

use crate::base::tuples::for_tuples;
use crate::base::width::{InstructionSet, nested};
use crate::entity::Entity;
use crate::query::{Query, QueryData, QueryFilter, ReadOnlyData};
use crate::storage::SpanEntities;

/// A type that a system can take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "for a component write `#[read] x: &T` or `#[write] x: &mut T`; for a resource, `Res<T>` or `ResMut<T>`",
    note = "the others are `Entity`, `Query`, `Local`, `Commands`, `Spawner`, `Ctx`, and the readers and writers",
    note = "a struct of those is one if it has `#[derive(ecs::SystemParam)]`"
)]
pub trait Param {
    /// What the function receives.
    type Item<'a>;
    /// What it borrows from the world for the length of a run.
    type Held<'w>;
    /// What it keeps or needs that a [`Visit`](crate::store::Visit) must see.
    type Needs;
    /// What it gathers on each thread of a parallel system.
    type Part: Default + Send;
    /// Whether the order of calls can show in what it does.
    const ORDERED: bool = true;
    /// Whether it looks up other entities, which no vector code does.
    const LOOKS_UP: bool = false;
    /// Whether it gathers over a span what it is told about the current entity.
    const GATHERS: bool = false;
    /// Whether it is `Shareable`.
    const SHAREABLE: bool = false;
    /// Whether what it stands for can be missing, so that its system is skipped.
    const SKIPS: bool = false;

    /// The parameter for one call.
    fn item<'a>(held: &'a mut Self::Held<'_>) -> Self::Item<'a>;

    /// The same for the call with the entity at a bit of a span. The bits ascend if `ORDERED`.
    #[inline(always)]
    fn item_for<'a>(
        held: &'a mut Self::Held<'_>,
        _span: &'a SpanEntities<'a>,
        _current: (Entity, usize),
    ) -> Self::Item<'a> {
        Self::item(held)
    }

    /// Follows each span that no panic cut short.
    #[inline(always)]
    fn end_span(_held: &mut Self::Held<'_>, _span: &SpanEntities<'_>) {}

    /// Follows a run that no panic cut short.
    #[inline(always)]
    fn finish(_held: Self::Held<'_>) {}

    /// Exchanges the system's own buffers with a part.
    #[inline(always)]
    fn swap_part(_held: &mut Self::Held<'_>, _part: &mut Self::Part) {}

    /// A copy that writes to `part`, if the parameter is `Shareable`.
    fn fork<'a>(_held: &'a Self::Held<'_>, _part: &'a mut Self::Part) -> Self::Held<'a> {
        unreachable!("only a shareable parameter is forked")
    }

    /// Passes the references in it through `InstructionSet::anchor`, so that a masked loop reads them once.
    #[inline(always)]
    fn anchored<'w>(_set: impl InstructionSet, held: Self::Held<'w>, code: impl FnOnce(Self::Held<'w>)) {
        code(held);
    }

    /// Adds a part to the end of another.
    #[inline(always)]
    fn append(_total: &mut Self::Part, _part: Self::Part) {}
}

/// A parameter that a per-entity or per-edge system can take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a system that runs once per entity",
    label = "the first entity would read it all",
    note = "move it to a system without `#[read]`, `#[write]` and `Entity` parameters, and reach entities with a `Query`"
)]
pub trait Repeatable {}

/// A parameter that the threads of a parallel system can share: it has a [`Param::fork`], and its `Held` is `Sync`.
/// Only this crate and its derive can give systems a parameter, since [`ParamIn`](super::ParamIn) is unsafe.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared between the threads of a `#[system(parallel)]`",
    note = "drop `parallel`, or use `Res`, a read-only `Query`, `Commands` or `EventWriter`; `Query::par_reduce` sums on threads"
)]
pub trait Shareable {}

/// Makes a handle that is `Copy` and only reads a parameter.
macro_rules! copied_param {
    ($name:ident<T: $bound:ident>, looks_up: $looks_up:literal) => {
        impl<T: $bound> Param for $name<'_, T> {
            type Item<'a> = $name<'a, T>;
            type Held<'w> = $name<'w, T>;
            type Needs = ();
            type Part = ();
            const ORDERED: bool = false;
            const LOOKS_UP: bool = $looks_up;
            const SHAREABLE: bool = true;

            #[inline(always)]
            fn item<'a>(held: &'a mut Self::Held<'_>) -> $name<'a, T> {
                *held
            }

            #[inline(always)]
            fn fork<'a>(held: &'a Self::Held<'_>, (): &'a mut ()) -> $name<'a, T> {
                *held
            }
        }

        impl<T: $bound> Repeatable for $name<'_, T> {}
        impl<T: $bound> Shareable for $name<'_, T> {}
    };
}
pub(super) use copied_param;

impl<D: QueryData, F: QueryFilter> Param for Query<'_, D, F> {
    type Item<'a> = Query<'a, D, F>;
    type Held<'w> = Query<'w, D, F>;
    type Needs = ();
    type Part = ();
    const ORDERED: bool = D::EAGER || D::LAZY;
    const LOOKS_UP: bool = true;
    const SHAREABLE: bool = !D::EAGER && !D::LAZY;

    #[inline(always)]
    fn item<'a>(held: &'a mut Self::Held<'_>) -> Query<'a, D, F> {
        held.reborrow()
    }

    #[inline(always)]
    fn fork<'a>(held: &'a Self::Held<'_>, (): &'a mut ()) -> Query<'a, D, F> {
        held.share()
    }
}

impl<D: QueryData, F: QueryFilter> Repeatable for Query<'_, D, F> {}

#[diagnostic::do_not_recommend]
impl<D: ReadOnlyData, F: QueryFilter> Shareable for Query<'_, D, F> {}

macro_rules! tuple_param {
    ($($T:ident $n:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($T: Param),*> Param for ($($T,)*) {
            type Item<'a> = ($($T::Item<'a>,)*);
            type Held<'w> = ($($T::Held<'w>,)*);
            type Needs = ($($T::Needs,)*);
            type Part = ($($T::Part,)*);
            const ORDERED: bool = false $(|| $T::ORDERED)*;
            const LOOKS_UP: bool = false $(|| $T::LOOKS_UP)*;
            const GATHERS: bool = false $(|| $T::GATHERS)*;
            const SHAREABLE: bool = true $(&& $T::SHAREABLE)*;
            const SKIPS: bool = false $(|| $T::SKIPS)*;

            #[inline(always)]
            fn item<'a>(held: &'a mut Self::Held<'_>) -> Self::Item<'a> {
                ($($T::item(&mut held.$n),)*)
            }

            #[inline(always)]
            fn item_for<'a>(held: &'a mut Self::Held<'_>, span: &'a SpanEntities<'a>, current: (Entity, usize)) -> Self::Item<'a> {
                ($($T::item_for(&mut held.$n, span, current),)*)
            }

            #[inline(always)]
            fn end_span(held: &mut Self::Held<'_>, span: &SpanEntities<'_>) {
                $($T::end_span(&mut held.$n, span);)*
            }

            #[inline(always)]
            fn finish(held: Self::Held<'_>) {
                $($T::finish(held.$n);)*
            }

            #[inline(always)]
            fn swap_part(held: &mut Self::Held<'_>, part: &mut Self::Part) {
                $($T::swap_part(&mut held.$n, &mut part.$n);)*
            }

            #[inline(always)]
            fn fork<'a>(held: &'a Self::Held<'_>, part: &'a mut Self::Part) -> Self::Held<'a> {
                ($($T::fork(&held.$n, &mut part.$n),)*)
            }

            #[inline(always)]
            #[allow(non_snake_case, unused_macros)]
            fn anchored<'w>(set: impl InstructionSet, held: Self::Held<'w>, code: impl FnOnce(Self::Held<'w>)) {
                macro_rules! anchor {
                    ($member:ident, $position:tt, $inner:expr) => { <$member>::anchored(set, held.$position, $inner) };
                }
                nested!(anchor; code(($($T,)*)); $($T $n)*);
            }

            #[inline(always)]
            fn append(total: &mut Self::Part, part: Self::Part) {
                $($T::append(&mut total.$n, part.$n);)*
            }
        }

        impl<$($T: Repeatable),*> Repeatable for ($($T,)*) {}
        impl<$($T: Shareable),*> Shareable for ($($T,)*) {}
    };
}
tuple_param!();
for_tuples!(tuple_param);
