//! `field!(Component.name)`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Member, Result, Token, Type};

/// The name under which a tracked field's number is kept.
pub fn name(member: &Member) -> Ident {
    match member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(index) => format_ident!("_{}", index.index, span = index.span),
    }
}

pub fn expand(input: TokenStream) -> TokenStream {
    let (ecs, input) = crate::root::split(input);
    let parse = |input: ParseStream<'_>| -> Result<TokenStream> {
        let component: Type = input.parse()?;
        input.parse::<Token![.]>().map_err(|error| syn::Error::new(error.span(), "write `field!(Component.field)`"))?;
        let name = name(&input.parse()?);
        Ok(
            quote!(#ecs::__private::Field<#component, { <#component as #ecs::__private::TrackedFields>::NUMBERS.#name }>),
        )
    };
    parse.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}
