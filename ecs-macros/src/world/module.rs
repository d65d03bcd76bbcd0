//! Generates a module: a trait for bounds, and a macro of the same name for `include`.

use super::entries::{INCLUDED, Included, visit};
use super::parse::{Declaration, LISTS, List, Summary};
use crate::util::unique_key;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Visibility;
use syn::ext::IdentExt;

pub fn module(declaration: &Declaration) -> TokenStream {
    let Declaration { attributes, visibility, name, lists, includes, .. } = declaration;
    let ecs = crate::root::ecs();
    let private = quote!(#ecs::__private);

    let mut bounds = vec![quote!(#ecs::World)];
    bounds.extend(includes.iter().map(|path| quote!(#path)));
    let (mut entries, mut constants) = (Vec::new(), Vec::new());
    for list in LISTS {
        let (has, _, constant) = list.names();
        for (position, entry) in lists[list as usize].iter().enumerate() {
            let ty = &entry.ty;
            bounds.push(if entry.external { quote!(#ecs::HasExternal<#ty>) } else { quote!(#ecs::#has<#ty>) });
            entries.push((list as usize, position, quote!(#ty), quote!()));
        }
        let info = format_ident!("{}Info", ["Component", "Resource", "Event", "Relation"][list as usize]);
        let infos =
            lists[list as usize].iter().map(|entry| entry.info(list, &name.unraw().to_string(), &quote!(__W), &ecs));
        constants.push(quote!(const #constant: &'static [#private::#info] = &[#(#infos),*];));
    }

    let events = lists[List::Events as usize].iter().enumerate();
    let external = events.filter(|(_, event)| event.external).map(|(position, _)| position).collect();
    let own = Summary { key: unique_key(name), lengths: lists.each_ref().map(Vec::len), external };
    let mut modules = declaration.modules(&ecs);
    modules.push(Included { summary: own.clone(), list: quote!(__List), bounds: quote!() });
    entries.extend(
        modules.iter().enumerate().map(|(position, it)| (INCLUDED, position, it.list.clone(), it.bounds.clone())),
    );
    let summaries = modules
        .iter()
        .map(|it| &it.summary)
        .map(|Summary { key, lengths, external }| quote!((#key #(#lengths)* #(#external)*)));

    // A private type may not be the value of an associated type of a public trait, but it may be
    // what a private trait binds a type parameter to.
    let entries = entries.iter().map(|(list, position, ty, bounds)| {
        quote! {
            impl<__Any> __Entry<#list, #position, __Any> for __List where #bounds { type Type = #ty; }
            unsafe impl<__T, __Any> #private::Nth<#list, #position, __Any> for __List where Self: __Entry<#list, #position, __Any, Type = __T> { type Type = __T; }
        }
    });
    let visit = visit(&ecs, &quote!(__W,), &quote!(__W), &quote!(__List), &declaration.visited(&ecs));
    // What a component requires may be listed by the world, or by another module.
    let components = lists[List::Components as usize].iter().map(|entry| &entry.ty);
    let helper = format_ident!("__ecs_module_{:016x}", own.key);
    let (export, macro_visibility) = match visibility {
        Visibility::Public(_) => (quote!(#[macro_export]), quote!(pub)),
        _ => (quote!(), quote!(#visibility)),
    };
    quote! {
        #(#attributes)*
        #[allow(private_bounds, dead_code)]
        #visibility trait #name: #(#bounds)+* {
            #[doc(hidden)]
            type __List;
        }

        #[allow(private_bounds, unnameable_types, unreachable_pub, dead_code)]
        const _: () = {
            pub struct __List;
            trait __Entry<const LIST: ::core::primitive::usize, const N: ::core::primitive::usize, __Any> { type Type; }

            impl<__W: #(#bounds)+*> #name for __W { type __List = __List; }
            unsafe impl<__W: #name> #private::Module<__W> for __List where #(#components: #private::Listable<__W>),* { #(#constants)* }
            #(#entries)*
            #visit
        };

        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #helper {
            ([$($next:tt)*] $($input:tt)*) => { $($next)*! { @[#(#summaries),*] $($input)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #macro_visibility use #helper as #name;
    }
}
