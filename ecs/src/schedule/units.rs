//! Spreads the loops of systems over codegen units.
//!
//! The compiler has one unit for the generic functions of each module, and a method belongs to the module of its type.
//! So a loop runs in the functions of a type from here, and the systems of one file are optimized on several threads.
//!
//! A rebuild reuses a unit in which nothing has changed, not even a line number. In an unoptimized build a loop
//! therefore reaches its system through a function from here, and its unit has none of the user's code.

#![forbid(unsafe_code)]

use crate::query::QueryData;
use crate::system::{EdgeData, Param};

macro_rules! units {
    ($($module:ident)*) => {$(
        /// One codegen unit.
        pub mod $module {
            /// Stands for the systems that hash to this module.
            pub struct Unit;
        }
    )*};
}
// One for each system would exceed the 256 units of a crate, and each repeats the debug information of our types.
units!(u0 u1 u2 u3 u4 u5 u6 u7 u8 u9 u10 u11 u12 u13 u14 u15);

/// Puts the body of a system that runs once behind a call.
pub const fn once<P: Param, O, B: Fn(P::Item<'_>) -> O + Copy>(body: B) -> impl Fn(P::Item<'_>) -> O + Copy {
    move |params| body(params)
}

/// The same for a per-entity system.
pub const fn each<D: QueryData, P: Param, B: Fn(D::Item<'_>, P::Item<'_>) + Copy>(
    body: B,
) -> impl Fn(D::Item<'_>, P::Item<'_>) + Copy {
    move |data, params| body(data, params)
}

/// The same for a system that runs once per edge.
pub const fn edges<E: EdgeData, D: QueryData, T: QueryData, P: Param, B>(
    body: B,
) -> impl Fn(E::Item<'_>, D::Item<'_>, T::Item<'_>, P::Item<'_>) + Copy
where
    B: Fn(E::Item<'_>, D::Item<'_>, T::Item<'_>, P::Item<'_>) + Copy,
{
    move |edge, source, target, params| body(edge, source, target, params)
}
