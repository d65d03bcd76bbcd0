//! What a change filter or a version can refer to: a component, or one of its fields.

#![forbid(unsafe_code)]

use super::Component;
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

/// A component with `#[component(versioned)]`. The derive implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no versions",
    note = "put `#[component(versioned)]` on `{Self}`"
)]
pub trait Versioned: Component {}

/// A component with `#[component(stamped)]`. The derive implements this.
#[diagnostic::on_unimplemented(message = "`{Self}` has no stamps", note = "put `#[component(stamped)]` on `{Self}`")]
pub trait Stamped: Component {}
