//! Implements the traits of a system parameter.
//!
//! What the tuple of the fields holds, gathers and needs gets a type of its own, since a public struct could not name
//! it if a field's type is private.

use super::Composed;
use crate::lints::generated;
use crate::system::observer;
use crate::util::tuple;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Lifetime, Result, Type, parse_quote};

pub fn system_param(input: &DeriveInput) -> Result<TokenStream> {
    let composed = Composed::new(input, "a system parameter, such as `Res<'a, R>`")?;
    let (Composed { scope, ty, generics, allowed, values, .. }, name) = (&composed, generated(&input.ident));
    let Some(own) = input.generics.lifetimes().next().map(|param| &param.lifetime) else {
        let message =
            format!("`{name}` needs a lifetime for its fields; write `{name}<'a>`, and `Res<'a, R>` and so on");
        return Err(Error::new_spanned(&input.ident, message));
    };
    let (ecs, private, core) = (&scope.ecs, &scope.private, &scope.core);
    let [alias, world, v, held, part, needs] =
        ["__Fields", "__W", "__V", "__Held", "__Part", "__Needs"].map(|it| scope.name(it));
    let [a, b, c] = ["a", "b", "c"].map(|it| scope.variable(it));
    let (forever, item, run): (Lifetime, Lifetime, Lifetime) =
        (parse_quote!('static), parse_quote!('__item), parse_quote!('__run));
    let (all, shorter) = (composed.with_arguments(&alias, &forever), composed.with_arguments(&alias, &item));
    let (inner, provider) = (quote!(<#all as #private::Param>), quote!(<#world as #private::HasParam<#all>>));
    let [item_type, held_type] = [(&name, &item), (&held, &run)].map(|(name, it)| composed.with_arguments(name, it));
    let [part_type, needs_type] = [&part, &needs].map(|name| composed.with_arguments(name, &forever));
    let [any_part, any_needs] = [&part, &needs].map(|name| composed.with_arguments(name, own));

    let (items, assembled) = (tuple(values), composed.construct(&name, values));
    let join = |types: &[&Type]| tuple(&types.iter().map(|ty| observer::param(scope, ty)).collect::<Vec<_>>());
    let (definitions, bounds) = (composed.alias(&alias, &quote!(param), join), &generics.where_clause);
    let is_param = composed.implement(&quote!(#private::Param), ty, &[], &quote!());
    let is_in = composed.implement(
        &quote!(#private::ParamIn<#world>),
        ty,
        &[&world],
        &quote!(#world: #private::HasParam<#all>),
    );
    let has_default = composed.implement(&quote!(#core::default::Default), &any_part, &[], &quote!());
    let visit = quote!(#private::Visit<#world, #v>);
    let is_visited = composed.implement(&visit, &any_needs, &[&world, &v], &quote!(#inner::Needs: #visit));
    // The binder keeps a bound that does not hold from being an error.
    let markers = [quote!(#private::Repeatable), quote!(#private::Shareable)]
        .map(|marker| composed.implement(&marker, ty, &[], &quote!(for<#item> #all: #marker)));
    let (unused, flag) = (quote!(#core::marker::PhantomData<fn() -> #ty>), quote!(#core::primitive::bool));
    let (phantom, span) = (quote!(#core::marker::PhantomData), quote!(#private::SpanEntities));
    let (parameters, assemble) = (generics.split_for_impl().0, quote!(<#needs_type>::assemble));
    Ok(quote! {
        #allowed
        const _: () = {
            #definitions
            pub struct #held #generics (#inner::Held<#own>, #unused) #bounds;
            pub struct #part #generics (#inner::Part, #unused) #bounds;
            pub struct #needs #generics (#unused) #bounds;

            impl #parameters #any_needs #bounds {
                // The two tuples differ only in lifetimes that they name. Both are parameters, so those are lifetimes
                // of a handle or in the data of a query, and none is in a type whose values the world stores.
                #[inline(always)]
                fn assemble<#item>(#a: #inner::Item<#item>) -> #item_type {
                    let #items = unsafe {
                        #core::mem::transmute::<#inner::Item<#item>, <#shorter as #private::Param>::Item<#item>>(#a)
                    };
                    #assembled
                }
            }

            #[automatically_derived]
            #has_default {
                fn default() -> Self {
                    Self(#core::default::Default::default(), #phantom)
                }
            }

            #[automatically_derived]
            unsafe #is_visited {
                const TOUR: #private::Tour<#v> = <#inner::Needs as #visit>::TOUR;
            }

            #[automatically_derived]
            #is_param {
                type Item<#item> = #item_type;
                type Held<#run> = #held_type;
                type Needs = #needs_type;
                type Part = #part_type;
                const ORDERED: #flag = #inner::ORDERED;
                const LOOKS_UP: #flag = #inner::LOOKS_UP;
                const GATHERS: #flag = #inner::GATHERS;
                const SHAREABLE: #flag = #inner::SHAREABLE;
                const SKIPS: #flag = #inner::SKIPS;

                #[inline(always)]
                fn item<#item>(#a: &#item mut Self::Held<'_>) -> Self::Item<#item> {
                    #assemble(#inner::item(&mut #a.0))
                }

                #[inline(always)]
                fn item_for<#item>(
                    #a: &#item mut Self::Held<'_>,
                    #b: &#item #span<#item>,
                    #c: (#ecs::Entity, #core::primitive::usize),
                ) -> Self::Item<#item> {
                    #assemble(#inner::item_for(&mut #a.0, #b, #c))
                }

                #[inline(always)]
                fn end_span(#a: &mut Self::Held<'_>, #b: &#span<'_>) {
                    #inner::end_span(&mut #a.0, #b)
                }

                #[inline(always)]
                fn finish(#a: Self::Held<'_>) {
                    #inner::finish(#a.0)
                }

                #[inline(always)]
                fn swap_part(#a: &mut Self::Held<'_>, #b: &mut Self::Part) {
                    #inner::swap_part(&mut #a.0, &mut #b.0)
                }

                #[inline(always)]
                fn fork<#item>(#a: &#item Self::Held<'_>, #b: &#item mut Self::Part) -> Self::Held<#item> {
                    #held(#inner::fork(&#a.0, &mut #b.0), #phantom)
                }

                #[inline(always)]
                fn anchored<#run>(
                    #a: impl #private::InstructionSet,
                    #b: Self::Held<#run>,
                    #c: impl #core::ops::FnOnce(Self::Held<#run>),
                ) {
                    #inner::anchored(#a, #b.0, #[inline(always)] |#b| #c(#held(#b, #phantom)))
                }

                #[inline(always)]
                fn append(#a: &mut Self::Part, #b: Self::Part) {
                    #inner::append(&mut #a.0, #b.0)
                }
            }

            #[automatically_derived]
            unsafe #is_in {
                const ACCESS: #private::Access = #provider::ACCESS;

                #[inline(always)]
                unsafe fn hold<#run>(#a: &mut #private::Fetch<#run, #world>, #b: *mut ()) -> Self::Held<#run> {
                    #held(unsafe { #provider::hold(#a, #b) }, #phantom)
                }

                #[inline(always)]
                unsafe fn is_ready(#a: &mut #private::Fetch<'_, #world>) -> #flag {
                    unsafe { #provider::is_ready(#a) }
                }
            }

            #(#[automatically_derived] #markers {})*
        };
    })
}
