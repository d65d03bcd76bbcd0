//! Generates a module: a trait for bounds, and a macro of the same name for `include`.

use super::entries::{INCLUDED, Included, visit};
use super::lists::{DATA, LISTS, List};
use super::parse::{Declaration, Entry, Summary};
use crate::lints::{allowed_with_item, generated, generated_span};
use crate::scope::Scope;
use crate::util::unique_key;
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
    let Declaration { attributes, visibility, name, lists, .. } = &declaration;
    let [w, t, any, own_list, entry] = ["__W", "__T", "__Any", "__List", "__Entry"].map(|name| scope.name(name));

    let (mut entries, mut constants) = (Vec::new(), Vec::new());
    for list in LISTS {
        for (position, entry) in lists[list as usize].iter().enumerate() {
            let ty = &entry.ty;
            entries.push((list as usize, position, quote!(#ty), quote!()));
        }
    }
    for list in DATA {
        let (_, _, constant) = list.names();
        let info = format_ident!("{}", ["ComponentEntry", "ResourceInfo", "EventInfo", "RelationInfo"][list as usize]);
        let infos =
            lists[list as usize].iter().map(|entry| entry.info(list, &name.unraw().to_string(), &quote!(#w), scope));
        constants.push(quote!(const #constant: &'static [#private::#info] = &[#(#infos),*];));
    }

    let outline = |list: &Vec<Entry>| list.iter().map(|entry| (entry.label.clone(), entry.flag)).collect();
    let own = Summary { key: unique_key(name), lists: lists.each_ref().map(outline) };
    let mut modules = declaration.modules(scope);
    modules.push(Included { summary: own.clone(), list: quote!(#own_list), bounds: quote!() });
    entries.extend(
        modules.iter().enumerate().map(|(position, it)| (INCLUDED, position, it.list.clone(), it.bounds.clone())),
    );
    let summaries = modules.iter().map(|it| &it.summary);

    // A private type may not be the value of an associated type of a public trait, but it may be
    // what a private trait binds a type parameter to.
    let entries = entries.iter().map(|(list, position, ty, bounds)| {
        quote! {
            impl<#any> #entry<#list, #position, #any> for #own_list where #bounds { type Type = #ty; }
            unsafe impl<#t, #any> #private::Nth<#list, #position, #any> for #own_list where Self: #entry<#list, #position, #any, Type = #t> { type Type = #t; }
        }
    });
    let visit = visit(scope, &quote!(#w,), &quote!(#w), &quote!(#own_list), &declaration.visited(ecs));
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
    quote! {
        #(#attributes)*
        #header: #bounds {
            #[doc(hidden)]
            type __List;
        }

        #allowed
        const _: () = {
            let _: #own_list;
            #pins
            pub struct #own_list;
            trait #entry<const LIST: #core::primitive::usize, const N: #core::primitive::usize, #any> { type Type; }

            impl<#w: #bounds> #name for #w { type __List = #own_list; }
            unsafe impl<#w: #name> #private::Module<#w> for #own_list where #(#components: #private::Listable<#w>),* { #(#constants)* }
            #(#entries)*
            #visit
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
