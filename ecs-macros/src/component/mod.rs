//! The derives, and `field!`.

pub mod bundle;
mod expand;
pub mod field;
mod parse;
pub mod relation;

use proc_macro2::TokenStream;
use quote::quote;

/// An error comes with a plain implementation, so that it is the only one.
pub fn derive(input: &syn::DeriveInput) -> TokenStream {
    match parse::options(input) {
        Ok(options) => expand::component(input, &options),
        Err(error) => {
            [error.into_compile_error(), expand::component(input, &parse::Options::default())].into_iter().collect()
        }
    }
}

/// The generics of a type for an implementation that also has the world as `__W`.
fn with_world(generics: &syn::Generics) -> syn::Generics {
    let mut generics = generics.clone();
    generics.params.push(syn::parse_quote!(__W: 'static));
    generics
}

/// The generics of a type with the bounds that storing it needs, if they depend on its parameters.
fn storable(input: &syn::DeriveInput) -> syn::Generics {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bound = syn::parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

/// The same, and for a type without parameters an item that checks it once for all implementations.
fn stored(input: &syn::DeriveInput) -> (syn::Generics, TokenStream) {
    let (mut generics, ecs, name) = (storable(input), crate::root::ecs(), &input.ident);
    if !generics.params.is_empty() {
        return (generics, TokenStream::new());
    }
    let private = quote!(#ecs::__private);
    let checked = quote!(<fn(&'static ()) -> Self as #private::Returns<__Checked>>::Type);
    generics
        .make_where_clause()
        .predicates
        .push(syn::parse_quote!(#checked: ::core::marker::Send + ::core::marker::Sync));
    (generics, quote!(type __Checked = #private::Checked<{ #private::storable::<#name>(); true }>;))
}
