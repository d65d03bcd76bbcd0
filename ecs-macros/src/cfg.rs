//! `#[cfg]` inside a macro's input.
//!
//! The compiler does not evaluate it there. So a macro that finds one expands to two calls of
//! itself, one for each answer, with the predicate replaced by `true` or `false`. The compiler keeps
//! one call, and the macro's parser only ever sees those two predicates.

use crate::util::regroup;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::Token;
use syn::parse::{Parse, ParseStream};

/// `[cfg(..)]` or `[cfg_attr(.., ..)]` with its predicate rewritten; `None` for anything else.
fn map_predicate(attribute: &Group, change: &mut impl FnMut(TokenStream) -> TokenStream) -> Option<TokenStream> {
    let syn::MetaList { path, tokens, .. } = syn::parse2(attribute.stream()).ok()?;
    if attribute.delimiter() != Delimiter::Bracket || !(path.is_ident("cfg") || path.is_ident("cfg_attr")) {
        return None;
    }
    let mut tokens = tokens.into_iter();
    let predicate = tokens.by_ref().take_while(|token| !matches!(token, TokenTree::Punct(p) if p.as_char() == ','));
    let predicate = change(predicate.collect());
    let rest: TokenStream = tokens.collect();
    Some(if path.is_ident("cfg") { quote!(#path(#predicate)) } else { quote!(#path(#predicate, #rest)) })
}

/// Rewrites the predicate of every `#[cfg]` and `#[cfg_attr]`, at any depth.
fn map_predicates(tokens: TokenStream, change: &mut impl FnMut(TokenStream) -> TokenStream) -> TokenStream {
    let mut after_hash = false;
    let map = |token: TokenTree| {
        let is_attribute =
            std::mem::replace(&mut after_hash, matches!(&token, TokenTree::Punct(p) if p.as_char() == '#'));
        let TokenTree::Group(group) = &token else { return token };
        match is_attribute.then(|| map_predicate(group, change)).flatten() {
            Some(changed) => regroup(group, changed),
            None => regroup(group, map_predicates(group.stream(), change)),
        }
    };
    tokens.into_iter().map(map).collect()
}

/// If the input has an open predicate, the two calls that `call` builds from its answers.
pub fn split(input: &TokenStream, call: impl Fn(TokenStream) -> TokenStream) -> Option<TokenStream> {
    let mut open = None;
    map_predicates(input.clone(), &mut |predicate| {
        if open.is_none() && !matches!(predicate.to_string().as_str(), "true" | "false") {
            open = Some(predicate.clone());
        }
        predicate
    });
    let open = open?;
    let [yes, no] = [quote!(true), quote!(false)].map(|answer| {
        let settle =
            &mut |other: TokenStream| if other.to_string() == open.to_string() { answer.clone() } else { other };
        call(map_predicates(input.clone(), settle))
    });
    Some(quote!(#[cfg(#open)] #yes #[cfg(not(#open))] #no))
}

/// The attributes that a settled `#[cfg_attr]` stands for; `None` for any other attribute.
fn applied(attribute: &syn::Attribute) -> Option<Vec<syn::Attribute>> {
    let parse = |input: ParseStream<'_>| {
        let (holds, _): (syn::LitBool, Token![,]) = (input.parse()?, input.parse()?);
        let listed = input.parse_terminated(syn::Meta::parse, Token![,])?.into_iter().filter(|_| holds.value);
        Ok(listed.map(|meta| syn::Attribute { meta, ..attribute.clone() }).collect())
    };
    attribute.path().is_ident("cfg_attr").then(|| attribute.parse_args_with(parse).ok()).flatten()
}

/// Applies the settled `#[cfg_attr]`s of a list, removes its `#[cfg]`s, and tells whether all held.
pub fn take(attributes: &mut Vec<syn::Attribute>) -> bool {
    *attributes = attributes.drain(..).flat_map(|attribute| applied(&attribute).unwrap_or(vec![attribute])).collect();
    let settled: Vec<_> = attributes.extract_if(.., |attribute| attribute.path().is_ident("cfg")).collect();
    settled.iter().all(|attribute| attribute.parse_args::<syn::LitBool>().is_ok_and(|answer| answer.value))
}

/// Reads the attributes of an entry, and tells whether it is enabled.
pub fn enabled(input: ParseStream<'_>) -> syn::Result<bool> {
    let mut attributes = input.call(syn::Attribute::parse_outer)?;
    let enabled = take(&mut attributes);
    match attributes.iter().find(|attribute| !attribute.path().is_ident("doc")) {
        Some(other) => Err(syn::Error::new_spanned(other, "only `#[cfg(..)]` can stand here")),
        None => Ok(enabled),
    }
}
