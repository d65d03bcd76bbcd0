//! What a change filter or a version can refer to: a component, or one of its fields.

#![forbid(unsafe_code)]

use super::{Component, Storable};
use core::marker::PhantomData;

/// A component, or a tracked field of one as [`field!`](crate::field) names it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a tracked field",
    note = "put `#[derive(Component)]` on it; for a resource, use `Res::is_changed`"
)]
pub trait Tracked: 'static {
    /// The component itself, or the one that has the field.
    type Component: Component;

    #[doc(hidden)]
    const PART: usize;
}

#[diagnostic::do_not_recommend]
impl<T: Component> Tracked for T {
    type Component = T;
    const PART: usize = 0;
}

/// The `N`th tracked field of `T`, counted from 1.
pub struct Field<T, const N: usize>(PhantomData<fn() -> T>);

#[diagnostic::do_not_recommend]
impl<T: Component, const N: usize> Tracked for Field<T, N> {
    type Component = T;
    const PART: usize = N;
}

/// A component with an `N`th tracked field. The derive implements this.
pub trait FieldAt<const N: usize> {
    /// The field's type.
    type Type;

    /// Lends `look` the field.
    fn lend<R>(component: &Self, look: impl FnOnce(&Self::Type) -> R) -> R;
}

/// What an [`Index`](crate::Index) can be of: a component, or a tracked field as [`field!`](crate::field) names it.
///
/// It is a bound for generic code: see [`HasIndex`](crate::HasIndex).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a tracked field",
    note = "an index is of a type with `#[derive(Component)]`, or of a `field!(Component.field)`"
)]
pub trait Indexable: Tracked {
    /// The component itself, or the type of the field.
    type Value: Send + Sync + 'static;

    #[doc(hidden)]
    fn __lend<R>(component: &Self::Component, look: impl FnOnce(&Self::Value) -> R) -> R;
}

#[diagnostic::do_not_recommend]
impl<T: Component> Indexable for T {
    type Value = T;

    #[inline(always)]
    fn __lend<R>(component: &T, look: impl FnOnce(&T) -> R) -> R {
        look(component)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component + FieldAt<N, Type: Storable>, const N: usize> Indexable for Field<T, N> {
    type Value = T::Type;

    #[inline(always)]
    fn __lend<R>(component: &T, look: impl FnOnce(&T::Type) -> R) -> R {
        T::lend(component, look)
    }
}

/// A component with `#[component(versioned)]`. The derive implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no versions",
    note = "put `#[component(versioned)]` on `{Self}`"
)]
pub trait Versioned: Component {}

/// A component with `#[component(stamped)]`. The derive implements this.
#[diagnostic::on_unimplemented(message = "`{Self}` has no stamps", note = "put `#[component(stamped)]` on `{Self}`")]
pub trait Stamped: Component {}
