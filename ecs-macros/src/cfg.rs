//! `#[cfg]` inside a macro's input.
//!
//! The compiler does not evaluate it there. So a macro that finds one expands to two calls of
//! itself, one for each answer, with the predicate replaced by `true` or `false`. The compiler keeps
//! one call, and the macro's parser only ever sees those two predicates.

use crate::util::{is, regroup};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token};

/// An attribute's content with each predicate of `cfg(..)` and of nested `cfg_attr(.., ..)` rewritten.
fn map_attribute(content: TokenStream, change: &mut impl FnMut(TokenStream) -> TokenStream) -> TokenStream {
    let list = syn::parse2::<syn::MetaList>(content.clone()).ok();
    let Some(syn::MetaList { path, tokens, .. }) = list.filter(|it| is(&it.path, "cfg") || is(&it.path, "cfg_attr"))
    else {
        return map_predicates(content, change);
    };
    let tokens: Vec<_> = tokens.into_iter().collect();
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(p) if p.as_char() == ','));
    let mut parts = parts.map(|part| part.iter().cloned().collect::<TokenStream>());
    let predicate = change(parts.next().unwrap_or_default());
    let rest = parts.map(|part| map_attribute(part, change));
    quote!(#path(#predicate #(, #rest)*))
}

/// Rewrites the predicate of every `#[cfg]` and `#[cfg_attr]`, at any depth.
fn map_predicates(tokens: TokenStream, change: &mut impl FnMut(TokenStream) -> TokenStream) -> TokenStream {
    let mut after_hash = false;
    let map = |token: TokenTree| {
        let is_attribute =
            std::mem::replace(&mut after_hash, matches!(&token, TokenTree::Punct(p) if p.as_char() == '#'));
        let TokenTree::Group(group) = &token else { return token };
        if is_attribute && group.delimiter() == Delimiter::Bracket {
            regroup(group, map_attribute(group.stream(), change))
        } else {
            regroup(group, map_predicates(group.stream(), change))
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

/// The answer of a settled `#[cfg]` or `#[cfg_attr]`, and the attributes that follow it.
fn settled(attribute: &Attribute, name: &str) -> Option<(bool, Vec<Attribute>)> {
    let parse = |input: ParseStream<'_>| {
        let (holds, _): (syn::LitBool, Option<Token![,]>) = (input.parse()?, input.parse()?);
        let listed = input.parse_terminated(syn::Meta::parse, Token![,])?.into_iter();
        Ok((holds.value, listed.map(|meta| Attribute { meta, ..attribute.clone() }).collect()))
    };
    is(attribute.path(), name).then(|| attribute.parse_args_with(parse).ok()).flatten()
}

/// Applies the settled `#[cfg_attr]`s of a list, removes its `#[cfg]`s, and tells whether all held.
/// A malformed one stays, to be refused.
pub fn take(attributes: &mut Vec<Attribute>) -> bool {
    let mut enabled = true;
    for attribute in std::mem::take(attributes) {
        match (settled(&attribute, "cfg"), settled(&attribute, "cfg_attr")) {
            (Some((holds, rest)), _) if rest.is_empty() => enabled &= holds,
            (_, Some((true, mut applied))) => {
                enabled &= take(&mut applied);
                attributes.extend(applied);
            }
            (_, Some((false, _))) => {}
            _ => attributes.push(attribute),
        }
    }
    enabled
}

/// Reads the attributes of an entry, and tells whether it is enabled.
pub fn enabled(input: ParseStream<'_>) -> syn::Result<bool> {
    let mut attributes = input.call(Attribute::parse_outer)?;
    let enabled = take(&mut attributes);
    match attributes.iter().find(|attribute| !is(attribute.path(), "doc")) {
        Some(other) => Err(syn::Error::new_spanned(other, "only `#[cfg(..)]` can stand here")),
        None => Ok(enabled),
    }
}
