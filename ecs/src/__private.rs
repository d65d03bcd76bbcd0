//! What generated code needs. None of it is part of the public API.

#![forbid(unsafe_code)]

pub use crate::base::width::{Copies, InstructionSet, compiled_for};
pub use crate::component::{Field, FieldAt, Formed, Origin, Several, Single, Split, Tracking};
pub use crate::query::{At, Composed, DataIn, Fetch, Fills, HasData, HasFilter, Pick, Shapes, Writes};
pub use crate::schedule::{Branch, InState, Pattern, Request, Side, StageKind, StagesOf, Test, Transition};
pub use crate::schedule::{Fused, Node, Plan, Planned, Plans, Schedule, Scheduled, Shape, Size, Stage, plan};
pub use crate::schedule::{check_transitions, explain, units};
pub use crate::storage::{ColumnView, Span, SpanEntities};
pub use crate::storage::{IndexListing, LayoutInfo};
pub use crate::store::DisabledMark;
pub use crate::store::{
    Access, Catalog, ComponentEntry, DefaultResource, EventInfo, First, Hooks, RelationInfo, ResourceInfo,
};
pub use crate::store::{Declared, Listable, Module, Nth, Parts, Placed, Requirement, Sink, Store, confirm};
pub use crate::store::{Lent, ListedComponent, ListedEvent, ListedRelation, ListedResource, Tour, Visit};
pub use crate::system::{Beside, Failures, HasBeside, ParamIn, Repeatable, Returned, Shareable};
pub use crate::system::{EdgeData, HasParam, Is, Label, Param, SystemInfo};
pub use crate::system::{hashed_index, ordered_index};
#[cfg(feature = "inspect")]
pub use crate::world::inspect;
pub use crate::{schedule::NeverLent, schedule::ObserverTable, schedule::count_observers};
pub use crate::{store::Alias, store::Aliased, store::Given, store::Observers, system::OnColumn, world::EntityData};
/// A dependency of the user's may have this name.
pub use core;
pub use ecs_macros::{field, module, schedule, world};

/// Implements `Listed` for a world or a module's list. Only there can its types be named, since they may be private.
/// The function is generic, so a world that is never inspected gets no code from it. A bound with `for` is not
/// checked where it is written, so a type that cannot be listed gives no second error here.
#[cfg(feature = "inspect")]
#[doc(hidden)]
#[macro_export]
macro_rules! __inspectable {
    (
        [$($generics:tt)*] [$($predicates:tt)*] $world:ty, $target:ty;
        [$($component:ty),*] [$($resource:ty),*] [$($event:ty),*] [$($relation:ty),*] [$($module:ty),*]
    ) => {
        impl<$($generics)*> $crate::__private::inspect::Listed<$world> for $target
        where
            $($predicates)*
            $(for<'__ecs> $component: $crate::Component + $crate::Bundle<$world>,)*
            $(for<'__ecs> $resource: $crate::__private::inspect::Storable,)*
            $(for<'__ecs> $event: $crate::__private::inspect::Storable,)*
            $(for<'__ecs> $relation: $crate::Relation,)*
        {
            fn list<__EcsViewer: $crate::__private::inspect::Viewer + ?$crate::__private::core::marker::Sized>(
                __ecs_types: &mut $crate::__private::inspect::Types<$world, __EcsViewer>,
            ) {
                $(__ecs_types.component::<$component>($crate::__inspectable!($component));)*
                $(__ecs_types.resource::<$resource>($crate::__inspectable!($resource));)*
                $(__ecs_types.event::<$event>($crate::__inspectable!($event));)*
                $(__ecs_types.relation::<$relation>($crate::__inspectable!($relation));)*
                $(<$module as $crate::__private::inspect::Listed<$world>>::list(__ecs_types);)*
            }
        }
    };
    ($type:ty) => {{
        use $crate::__private::inspect::Lacks as _;
        let () = $crate::__private::inspect::Impls::<$type, __EcsViewer>::IS_USED;
        $crate::__private::inspect::Codec {
            show: $crate::__private::inspect::Impls::<$type, __EcsViewer>::SHOW,
            digest: $crate::__private::inspect::Impls::<$type, __EcsViewer>::DIGEST,
            parse: $crate::__private::inspect::Impls::<$type, __EcsViewer>::PARSE,
            make: $crate::__private::inspect::Impls::<$type, __EcsViewer>::MAKE,
            is_copy: $crate::__private::inspect::Impls::<$type, __EcsViewer>::IS_COPY,
        }
    }};
}

/// Without an inspector, nothing asks which traits the listed types have.
#[cfg(not(feature = "inspect"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __inspectable {
    ($($input:tt)*) => {};
}

/// The outcome of the checks on a user's types, which stand in its argument.
///
/// If one fails, this type is erroneous, and the compiler says nothing more about what depends on
/// it. So a mistake gives one error, and not one for each place that generated code names the type.
pub struct Checked<const PASSED: bool>;

/// The return type of a function pointer, once it is [`Checked`]. In `fn(&'static ()) -> T`, every
/// lifetime that `T` leaves out becomes `'static`, so a parameter's type can stand in a where-clause.
pub trait Returns<Checks> {
    /// That type.
    type Type;
}

impl<T> Returns<Checked<true>> for fn(&'static ()) -> T {
    type Type = T;
}

/// A component with a `#[component(track)]` field. The derive implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no tracked fields",
    note = "put `#[component(track)]` on the field, in a struct with `#[derive(Component, Clone)]`"
)]
pub trait TrackedFields {
    /// A struct with a field for each of them.
    type Numbers;
    /// The number of each, for [`Field`].
    const NUMBERS: Self::Numbers;
}

/// `Same::<A, B>::YES` tells whether two types are one, where [`Different`] is in scope.
pub struct Same<A, B>(core::marker::PhantomData<(A, B)>);

impl<T> Same<T, T> {
    /// It is found before the trait's.
    pub const YES: bool = true;
}

/// The other answer of [`Same`].
pub trait Different {
    /// It is found if the inherent one does not apply.
    const YES: bool = false;
}

impl<A, B> Different for Same<A, B> {}

/// [`Same`] for the types that two [`Aliased`] stand for.
pub struct SameAliased<A, B>(core::marker::PhantomData<(A, B)>);

impl<A: Alias, B: Alias<Type = A::Type>> SameAliased<Aliased<A>, Aliased<B>> {
    /// It is found before the trait's.
    pub const YES: bool = true;
}

impl<A, B> Different for SameAliased<A, B> {}

/// `Shallow::<T>::IS_COPY` tells whether a type is `Copy`, where [`AnyType`] is in scope.
pub struct Shallow<T>(core::marker::PhantomData<T>);

impl<T: Copy> Shallow<T> {
    /// It is found before the trait's.
    pub const IS_COPY: bool = true;
}

/// What [`Shallow`] says of every type.
pub trait AnyType {
    /// It is found if the inherent one does not apply.
    const IS_COPY: bool = false;
    /// Whether it has no bytes and no destructor, which is as good.
    const IS_EMPTY: bool;
}

impl<T> AnyType for Shallow<T> {
    const IS_EMPTY: bool = size_of::<T>() == 0 && !core::mem::needs_drop::<T>();
}

/// Implemented for `()` to mention a generic `T`, which the compiler then does not call dead.
pub trait Used<T> {}

/// Compiles if an exclusive system can take `W`.
pub const fn whole<W: crate::system::Whole + ?Sized>() {}

/// Compiles if a world can store `T`.
pub const fn storable<T: crate::component::Storable>() {}

/// The offset, size and alignment of a field of type `T`.
#[must_use]
pub const fn field_at<T>(offset: usize) -> (usize, usize, usize) {
    (offset, size_of::<T>(), align_of::<T>())
}

/// Compiles if `T` is a component.
pub const fn component<T: crate::Component>() {}

/// Compiles if `R` is a relation.
pub const fn relation<R: crate::Relation>() {}

/// Compiles if `D` can be fetched for an entity.
pub const fn data<D: crate::QueryData>() {}

/// Compiles if `E` may carry `#[edge]`.
pub const fn edge<E: EdgeData>() {}

/// Compiles if `F` is a filter.
pub const fn filter<F: crate::QueryFilter>() {}

/// Compiles if a system can take `P`.
pub const fn param<P: Param>() {}

/// Compiles if an exclusive system can take `X` beside the world.
pub const fn beside<X: Beside>() {}

/// Compiles if a per-entity system can take `P`.
pub const fn repeatable<P: crate::system::Repeatable>() {}

/// Compiles if a parallel system can take `P`.
pub const fn shareable<P: crate::system::Shareable>() {}

/// Compiles if `D` may carry `#[read]`.
pub const fn read_only<D: crate::ReadOnlyData>() {}

/// The plan of `S`. If an implementation with bounds named it directly, a lint would plan it again.
#[must_use]
pub const fn plan_of<W: Plans<S>, S>() -> &'static Plan {
    W::PLAN
}

/// Gives a closure the signature of a per-entity system.
pub const fn per_entity<D: crate::QueryData, P: Param, B: Fn(D::Item<'_>, P::Item<'_>)>(body: B) -> B {
    body
}

/// Clones a world. Its bound makes the compiler name the type that is not `Clone`.
pub fn copy<W: crate::Rollback>(store: &Store<W>) -> Store<W> {
    store.clone()
}
