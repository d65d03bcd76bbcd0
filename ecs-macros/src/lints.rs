//! Keeps generated code free of lints.
//!
//! An `allow` of our own would clash with a user's `forbid`. But the compiler and clippy pass over
//! code whose span is from another crate's macro, so what the user cannot change gets such a span.

use crate::util::{at, is, regroup};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Meta, parse_quote};

/// The same name, as generated code.
pub fn generated(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(at(&name));
    name
}

/// Marks the first token as generated, and with `both_ends` the last. Together they make the span.
pub fn generated_span(tokens: &impl ToTokens, both_ends: bool) -> TokenStream {
    let mut tokens: Vec<_> = tokens.to_token_stream().into_iter().collect();
    let ends = if both_ends { vec![0, tokens.len() - 1] } else { vec![0] };
    for end in ends {
        match &mut tokens[end] {
            TokenTree::Group(group)
                if group.delimiter() == proc_macro2::Delimiter::None && !group.stream().is_empty() =>
            {
                tokens[end] = regroup(group, generated_span(&group.stream(), both_ends));
            }
            TokenTree::Ident(name) if name == "$crate" => {}
            token => token.set_span(Span::call_site().located_at(token.span())),
        }
    }
    tokens.into_iter().collect()
}

/// Turns each `expect` into an `allow`, since its lint may arise in generated code only, or pass over it.
pub fn relax(attributes: &mut [Attribute]) {
    for attribute in attributes {
        if let Meta::List(syn::MetaList { path, tokens, .. }) = &attribute.meta
            && is(path, "expect")
        {
            *attribute = parse_quote!(#[allow(#tokens)]);
        }
    }
}

/// What the user allows on an item and its parts, for the generated code that repeats its types.
pub fn allowed<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let lists = attributes.into_iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let lints = lists.filter(|list| is(&list.path, "allow") || is(&list.path, "expect")).map(|list| &list.tokens);
    quote!(#(#[allow(#lints)])*)
}

/// The same, and leave to name the item if it is deprecated. Only a derive may do that without.
pub fn allowed_with_item(attributes: &[Attribute]) -> TokenStream {
    let mut lints = allowed(attributes);
    lints.extend(attributes.iter().any(|it| is(it.path(), "deprecated")).then(|| quote!(#[allow(deprecated)])));
    lints
}
