//! Generates a module: a trait for bounds, and a macro of the same name for `include`.

use super::entries::{INCLUDED, Included, visit_where};
use super::lists::{DATA, LISTS, List};
use super::parse::{Declaration, Entry};
use super::summary::Summary;
use crate::lints::{allowed_with_item, generated, generated_span};
use crate::scope::Scope;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Visibility;
use syn::ext::IdentExt;

/// What the module's trait says about a world for one entry.
fn bound(ecs: &TokenStream, list: List, Entry { ty, flag, .. }: &Entry) -> Option<TokenStream> {
    match list {
        List::Events if *flag => Some(quote!(#ecs::HasExternal<#ty>)),
        List::Components | List::Resources | List::Events | List::Relations => {
            let (has, ..) = list.names();
            Some(quote!(#ecs::#has<#ty>))
        }
        // Whether a world runs a schedule depends on its systems, which may ask for this trait.
        List::Schedules => None,

        List::Observers => None,

        List::Indexes => Some(quote!(#ecs::HasIndex<#ty>)),
    }
}

/// What a world must implement to have the module's trait.
fn bounds(ecs: &TokenStream, Declaration { includes, lists, .. }: &Declaration) -> TokenStream {
    let bounds =
        LISTS.into_iter().flat_map(|list| lists[list as usize].iter().filter_map(move |it| bound(ecs, list, it)));
    quote!(#ecs::World #(+ #includes)* #(+ #bounds)*)
}

pub fn module(scope: &Scope, mut declaration: Declaration) -> TokenStream {
    let Scope { ecs, private, core, .. } = scope;
    let (bounds, pins) = (bounds(ecs, &declaration), declaration.pin(scope));
    let Declaration { attributes, visibility, name, parameters, lists, .. } = &declaration;
    let [w, t, any, list_name, entry] = ["__W", "__T", "__Any", "__List", "__Entry"].map(|name| scope.name(name));
    let (declared, arguments, predicates) = (parameters.declared(), parameters.arguments(), parameters.predicates());
    let (own_list, own_trait) = (quote!(#list_name #arguments), quote!(#name #arguments));

    let (mut entries, mut constants) = (Vec::new(), Vec::new());
    for list in LISTS {
        for (position, entry) in lists[list as usize].iter().enumerate() {
            let ty = &entry.ty;
            entries.push((list as usize, position, quote!(#ty), quote!()));
        }
    }
    for list in DATA {
        let (constant, info) = (list.names().2, list.info());
        let infos =
            lists[list as usize].iter().map(|entry| entry.info(list, &name.unraw().to_string(), &quote!(#w), scope));
        constants.push(quote!(const #constant: &'static [#private::#info] = &[#(#infos),*];));
    }

    let own = Summary::of(&declaration);
    let mut modules = declaration.modules(scope);
    modules.push(Included { summary: own.clone(), list: own_list.clone(), bounds: quote!() });
    entries.extend(
        modules.iter().enumerate().map(|(position, it)| (INCLUDED, position, it.list.clone(), it.bounds.clone())),
    );
    let summaries = modules.iter().map(|it| &it.summary);

    // A private type may not be the value of an associated type of a public trait, but it may be
    // what a private trait binds a type parameter to.
    let entries = entries.iter().map(|(list, position, ty, bounds)| {
        quote! {
            impl<#declared #any> #entry<#list, #position, #any> for #own_list where #predicates #bounds { type Type = #ty; }
            unsafe impl<#declared #t, #any> #private::Nth<#list, #position, #any> for #own_list where #predicates Self: #entry<#list, #position, #any, Type = #t> { type Type = #t; }
        }
    });
    let inspectable =
        declaration.inspectable(scope, &quote!([#declared #w: #own_trait] [#predicates] #w, #own_list), false);
    let visit =
        visit_where(scope, [&quote!(#declared #w,), &predicates], &quote!(#w), &own_list, &declaration.visited(ecs));
    // What a component requires may be listed by the world, or by another module.
    let components = lists[List::Components as usize].iter().map(|entry| &entry.ty);
    let helper = format_ident!("__ecs_module_{:016x}", own.key);
    let (export, macro_visibility) = match visibility {
        Visibility::Public(_) => (quote!(#[allow(non_local_definitions)] #[macro_export]), quote!(pub)),
        _ => (quote!(), quote!(#visibility)),
    };
    let (allowed, own_name) = (allowed_with_item(attributes), generated(name));
    let import = generated_span(&quote!(#macro_visibility use #helper as #own_name), false);
    let header = generated_span(&quote!(#visibility trait #own_name), false);
    let (generics, where_clause) = (&parameters.0, &parameters.0.where_clause);
    let (used, marker) = (parameters.used(scope, &list_name), parameters.marker(scope));
    quote! {
        #(#attributes)*
        #header #generics: #bounds #where_clause {
            #[doc(hidden)]
            type __List;
        }

        #allowed
        const _: () = {
            #used
            #pins
            pub struct #list_name #marker
            trait #entry<const LIST: #core::primitive::usize, const N: #core::primitive::usize, #any> { type Type; }

            impl<#declared #w: #bounds> #own_trait for #w where #predicates { type __List = #own_list; }
            unsafe impl<#declared #w: #own_trait> #private::Module<#w> for #own_list where #predicates #(#components: #private::Listable<#w>),* { #(#constants)* }
            #(#entries)*
            #visit
            #inspectable
        };

        #[doc(hidden)]
        #export
        macro_rules! #helper {
            ([$($next:tt)*] $($input:tt)*) => { $($next)*! { @[#(#summaries),*] $($input)* } };
        }
        #[doc(hidden)]
        #import;
    }
}
