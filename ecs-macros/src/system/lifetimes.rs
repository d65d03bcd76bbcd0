//! A system's companion type has no lifetime parameters, so its function's are taken out.

use crate::util::{map_tokens, mentions};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, WherePredicate, parse_quote};

/// The tokens with each lifetime parameter of `generics` made `'static`.
pub fn outliving(generics: &Generics, tokens: &impl ToTokens) -> TokenStream {
    with_lifetime(generics, tokens, "static")
}

/// The tokens with each lifetime parameter of `generics` given a new name.
pub fn with_lifetime(generics: &Generics, tokens: &impl ToTokens, new: &str) -> TokenStream {
    let mut in_lifetime = false;
    let is_own = |name: &Ident| generics.lifetimes().any(|param| param.lifetime.ident.unraw() == name.unraw());
    map_tokens(tokens.to_token_stream(), &mut |token| {
        let is_name = std::mem::replace(&mut in_lifetime, matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''));
        match token {
            TokenTree::Ident(name) if is_name && is_own(&name) => Ident::new(new, name.span()).into(),
            other => other,
        }
    })
}

/// The generics without their lifetimes. A system is called for any, so its bounds must hold for all.
pub fn without_lifetimes(own: &Generics) -> Generics {
    let mut generics = Generics::default();
    let mut predicates: Vec<_> = own.where_clause.iter().flat_map(|clause| &clause.predicates).cloned().collect();
    for param in &own.params {
        match param {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                generics.params.push(parse_quote!(#ident));
                predicates.push(parse_quote!(#ident: #bounds));
            }
            GenericParam::Const(_) => generics.params.push(param.clone()),
            GenericParam::Lifetime(_) => {}
        }
    }
    for predicate in predicates {
        let WherePredicate::Type(mut predicate) = predicate else { continue };
        let named = own.lifetimes().map(|param| &param.lifetime).filter(|name| mentions(&predicate, &name.ident));
        for name in named.collect::<Vec<_>>() {
            predicate.lifetimes.get_or_insert_default().lifetimes.push(parse_quote!(#name));
        }
        generics.make_where_clause().predicates.push(WherePredicate::Type(predicate));
    }
    generics
}
