//! Keeps a dead branch from costing build time.

#![forbid(unsafe_code)]

/// A generic function, for a branch that is taken only if the constant condition holds. The compiler checks all that a
/// dead branch names, and all that this names in turn; through here, a program that never takes it is spared that.
macro_rules! only_if {
    ($condition:expr, $function:expr, $($qualifier:ident)+ ($($parameter:tt)*)) => {
        (const {
            let chosen: $($qualifier)+($($parameter)*) -> _ = if $condition { $function } else { |$($parameter)*| unreachable!() };
            chosen
        })
    };
}
pub(crate) use only_if;
