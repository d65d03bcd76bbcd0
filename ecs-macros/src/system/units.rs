//! Where the loops of a system are compiled. `ecs::__private::units` says why.

use crate::optimization::IS_UNOPTIMIZED;
use crate::scope::Scope;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// How many modules `ecs::__private::units` has.
const UNITS: u64 = 16;
/// A new item renames the anonymous ones after it, so a file's systems are often compiled again together. They get
/// enough units for threads to share that work, and leave the others alone.
const UNITS_OF_FILE: u64 = 4;

/// The type in whose functions the loops of the system with this name run.
pub fn unit(Scope { private, .. }: &Scope, name: &Ident) -> TokenStream {
    let [of_file, of_name] = [name.span().unwrap().file(), name.to_string()]
        .map(|text| BuildHasherDefault::<DefaultHasher>::default().hash_one(text));
    let module = format_ident!("u{}", (of_file % UNITS + of_name % UNITS_OF_FILE) % UNITS);
    quote!(#private::units::#module::Unit)
}

/// The `Loops` of that system, within an `impl` for it.
pub fn loops(scope: &Scope, name: &Ident) -> TokenStream {
    let unit = unit(scope, name);
    if *IS_UNOPTIMIZED { quote!((#unit,)) } else { quote!((#unit, Self)) }
}
