//! Spreads the loops of systems over codegen units.
//!
//! The compiler has one unit for the generic functions of each module, and a method belongs to the module of its type.
//! So a loop runs in the functions of a type from here, and the systems of one file are optimized on several threads.

#![forbid(unsafe_code)]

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
