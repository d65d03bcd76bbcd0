//! The two ways in which a loop calls the body of its system.

#![forbid(unsafe_code)]

/// A way to call a body, which the compiler inlines into `call`.
pub trait Caller {
    /// Returns `body(a, b)`.
    fn call<A, B, R>(body: impl Fn(A, B) -> R, a: A, b: B) -> R;
}

/// Makes the body a part of the loop.
pub struct Inlined;

impl Caller for Inlined {
    #[inline(always)]
    fn call<A, B, R>(body: impl Fn(A, B) -> R, a: A, b: B) -> R {
        body(a, b)
    }
}

/// Keeps the body in the codegen unit of this module. A rebuild reuses a unit only if nothing in it has changed, not
/// even a line number, so the loop's unit must have none of the user's code.
pub struct Apart;

impl Caller for Apart {
    fn call<A, B, R>(body: impl Fn(A, B) -> R, a: A, b: B) -> R {
        body(a, b)
    }
}
