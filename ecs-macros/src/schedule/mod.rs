//! `schedule!`.

mod expand;
mod parse;

use proc_macro2::TokenStream;
use quote::quote;

pub fn schedule(input: TokenStream) -> TokenStream {
    let ecs = crate::root::ecs();
    crate::cfg::split(&input, |input| quote!(#ecs::__private::schedule! { #input })).unwrap_or_else(
        || match syn::parse2::<parse::Items>(input) {
            Ok(items) => items.0.iter().map(expand::item).collect(),
            Err(error) => error.into_compile_error(),
        },
    )
}
