//! The derives, and `field!`.

pub mod bundle;
pub mod composed;
mod expand;
pub mod field;
mod parse;
pub mod relation;

use crate::lints::generated;
use crate::scope::Scope;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Generics, parse_quote};

/// An error comes with a plain implementation, so that it is the only one.
pub fn derive(input: &DeriveInput) -> TokenStream {
    match parse::options(input) {
        Ok(options) => expand::component(input, &options),
        Err(error) => {
            [error.into_compile_error(), expand::component(input, &parse::Options::default())].into_iter().collect()
        }
    }
}

/// What every derive starts from.
struct Derived {
    scope: Scope,
    /// The type with its arguments. A derive may name a deprecated type, if the span is its own.
    ty: TokenStream,
    /// Its generics, with the bounds that storing it needs if they depend on its parameters.
    generics: Generics,
    /// The lints that it and its fields allow.
    allowed: TokenStream,
}

impl Derived {
    fn new(input: &DeriveInput) -> Self {
        let (scope, mut generics) = (Scope::new(crate::root::ecs(), input), input.generics.clone());
        if !generics.params.is_empty() {
            let core = &scope.core;
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(Self: #core::marker::Send + #core::marker::Sync + 'static));
        }
        let fields = if let Data::Struct(data) = &input.data { data.fields.iter().collect() } else { Vec::new() };
        let allowed = crate::lints::allowed(input.attrs.iter().chain(fields.iter().flat_map(|field| &field.attrs)));
        let (name, (_, arguments, _)) = (generated(&input.ident), input.generics.split_for_impl());
        Self { scope, ty: quote!(#name #arguments), generics, allowed }
    }
}

/// The generics for an implementation that also has the world as a parameter.
fn with_world(generics: &Generics, world: &syn::Ident) -> Generics {
    let mut generics = generics.clone();
    generics.params.push(parse_quote!(#world: 'static));
    generics
}

/// A field's name as generated code, which may use a deprecated one.
fn member(member: &syn::Member) -> TokenStream {
    crate::lints::generated_span(member, false)
}
