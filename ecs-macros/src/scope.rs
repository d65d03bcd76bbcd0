//! The names that one expansion uses, chosen so that they and the user's cannot be taken for each other.

use crate::util::{any_token, at, map_tokens};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::ext::IdentExt;

pub struct Scope {
    pub ecs: TokenStream,
    pub private: TokenStream,
    pub core: TokenStream,
    /// Every name in the macro's input.
    taken: BTreeSet<String>,
    hash: u32,
}

impl Scope {
    pub fn new(ecs: TokenStream, input: &impl ToTokens) -> Self {
        let mut taken = BTreeSet::new();
        any_token(input.to_token_stream(), &mut |token| {
            taken.extend(if let TokenTree::Ident(name) = token { Some(name.unraw().to_string()) } else { None });
            false
        });
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&taken) as u32;
        Self { private: quote!(#ecs::__private), core: quote!(#ecs::__private::core), ecs, taken, hash }
    }

    /// `core`, for a path whose errors are to point at `place` and not at the whole macro.
    pub fn core_at(&self, place: &impl ToTokens) -> TokenStream {
        map_tokens(self.core.clone(), &mut |mut token| {
            token.set_span(token.span().located_at(at(place)));
            token
        })
    }

    /// The name of an item or a generic parameter, which hides none that the input mentions.
    pub fn name(&self, wanted: &str) -> Ident {
        let mut name = wanted.to_owned();
        while self.taken.contains(&name) {
            name.push('_');
        }
        format_ident!("{name}")
    }

    /// The name of a variable. Any constant, static or unit struct of that name would turn it into a
    /// pattern, whether the input mentions it or not, and no hygiene prevents that.
    pub fn variable(&self, wanted: impl std::fmt::Display) -> Ident {
        format_ident!("__{wanted}_{:08x}", self.hash, span = Span::mixed_site())
    }
}

/// Types that are written once and then named. A macro may give another type each time that it is
/// expanded, and unsafe implementations rely on all mentions of a type being one.
pub struct Pins<'s> {
    scope: &'s Scope,
    count: usize,
    /// The items that hold them.
    pub items: TokenStream,
}

impl<'s> Pins<'s> {
    pub fn new(scope: &'s Scope) -> Self {
        Self { scope, count: 0, items: TokenStream::new() }
    }

    fn next(&mut self, ty: &impl ToTokens) -> Option<Ident> {
        let is_call = &mut |token: &TokenTree| matches!(token, TokenTree::Punct(p) if "!#".contains(p.as_char()));
        any_token(ty.to_token_stream(), is_call).then(|| {
            self.count += 1;
            let mut name = self.scope.name(&format!("__Type{}", self.count));
            name.set_span(at(ty));
            name
        })
    }

    /// Pins a type that names no generic parameter.
    pub fn alias(&mut self, ty: &impl ToTokens) -> TokenStream {
        let Some(name) = self.next(ty) else { return ty.to_token_stream() };
        self.items.extend(quote!(type #name = #ty;));
        quote!(#name)
    }

    /// Pins a type that may name `generics`, which are those of `owner` and the `world`.
    pub fn project(
        &mut self,
        ty: &impl ToTokens,
        generics: &syn::Generics,
        owner: &TokenStream,
        world: &Ident,
    ) -> TokenStream {
        let Some(name) = self.next(ty) else { return ty.to_token_stream() };
        let (generics, _, bounds) = generics.split_for_impl();
        self.items.extend(quote! {
            trait #name<W> { type Type; }
            impl #generics #name<#world> for #owner #bounds { type Type = #ty; }
        });
        quote_spanned!(at(ty)=> <#owner as #name<#world>>::Type)
    }
}
