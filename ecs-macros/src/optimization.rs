//! Whether the crate that is being compiled is optimized. If it is not, expansions are made for short rebuilds.

use crate::util::COMPILER_ARGUMENTS;
use proc_macro2::TokenStream;
use quote::quote;
use std::sync::LazyLock;

/// Whether the compiler is known to optimize nothing. No `cfg` tells: a game often has both optimization and debug
/// assertions. A program does the same with either answer.
pub static IS_UNOPTIMIZED: LazyLock<bool> = LazyLock::new(|| is_unoptimized(&COMPILER_ARGUMENTS));

fn is_unoptimized(arguments: &[String]) -> bool {
    // A file of arguments may hold anything.
    let optimizes = |it: &String| {
        it == "-O" || it.starts_with('@') || it.replace('_', "-").contains("opt-level=") && !it.ends_with("=0")
    };
    arguments.iter().any(|it| it.starts_with("--crate-name")) && !arguments.iter().any(optimizes)
}

/// The attribute for a function that loops must inline. An unoptimized build obeys `inline(always)` too, and would
/// compile every caller again when the function changes or moves by a line.
pub fn inline() -> TokenStream {
    if *IS_UNOPTIMIZED { quote!(#[inline]) } else { quote!(#[inline(always)]) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_sign_of_optimization_counts() {
        for (line, is_unoptimized) in [
            ("rustc --crate-name game -C debuginfo=2", true),
            ("rustc --crate-name=game -C opt-level=0", true),
            ("rustc --crate-name game -C opt-level=1 -C debug-assertions=on", false),
            ("rustc --crate-name game -Copt-level=0 --codegen=opt_level=z", false),
            ("rustc --crate-name game -O", false),
            ("rustc --crate-name game @flags", false),
            ("another-program", false),
        ] {
            let arguments: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(super::is_unoptimized(&arguments), is_unoptimized, "{line}");
        }
    }
}
