//! What `world!` and `module!` both generate from their lists.

use super::lists::{DATA, LISTS, List};
use super::parse::{Declaration, Entry};
use super::summary::Summary;
use crate::scope::{Pins, Scope};
use crate::util::{at, tuple};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// The number of the `Nth` list that holds a module's summaries' list types.
pub const INCLUDED: usize = LISTS.len();

/// A module that a declaration includes.
pub struct Included {
    pub summary: Summary,
    /// Its list type.
    pub list: TokenStream,
    /// What makes `list` a type where `__Any` is a parameter.
    pub bounds: TokenStream,
}

impl Entry {
    /// The constant description of this entry of one of `DATA` in `world`.
    pub fn info(&self, list: List, module: &str, world: &TokenStream, scope: &Scope) -> TokenStream {
        let Scope { ecs, core, .. } = scope;
        let (ty, name, span) = (&self.ty, &self.label, at(&self.ty));
        let stable_name = self.stable_name();
        let origin = if module.is_empty() {
            quote!(#ecs::__private::Origin::WORLD)
        } else {
            let path = quote!(#core::concat!(#core::module_path!(), "::", #module, "::", #stable_name));
            quote!(#ecs::__private::Origin { module: #module, name: #stable_name, path: #path })
        };
        let limit = self.limit.as_ref().map_or(quote!(#core::primitive::usize::MAX), |limit| quote!(#limit));
        let (is_inert, shallow) = (self.flag, quote!(<#ecs::__private::Shallow<#ty>>));
        let inertia = quote!(.with_inertia({ use #ecs::__private::AnyType as _; #shallow::IS_COPY | #shallow::IS_EMPTY }, #is_inert));
        match list {
            List::Components => {
                let [on_add, on_replace, on_remove] = self.hooks.each_ref().map(|hook| match hook {
                    Some(hook) => {
                        let core = scope.core_at(hook);
                        quote_spanned!(at(hook)=> #core::option::Option::Some(#hook))
                    }
                    None => quote!(#core::option::Option::None),
                });
                let hooks = self.hooks.iter().any(Option::is_some).then(|| {
                    let hooks = quote!(on_add: #on_add, on_replace: #on_replace, on_remove: #on_remove);
                    quote_spanned!(span=> .with_hooks(const { &#ecs::__private::Hooks::<#world, #ty> { #hooks } }))
                });
                quote_spanned!(span=> #ecs::__private::ComponentEntry::listed::<#world, #ty>(#name, #stable_name, #origin, #limit) #inertia #hooks)
            }
            List::Resources => {
                let make = match &self.initial {
                    Some(initial) => quote!(|| #initial),
                    None => quote_spanned!(span=> <#ty as #ecs::__private::DefaultResource>::initial),
                };
                let first = quote_spanned!(span=> const { &#ecs::__private::First::<#ty>(#make) });
                let state = self.flag.then(|| quote!(.of_state()));
                quote_spanned!(span=> #ecs::__private::ResourceInfo::listed::<#ty>(#name, #stable_name, #origin, #first) #state)
            }
            List::Events => {
                let external = self.flag;
                let climb = self.climbs.as_ref().map(|it| quote_spanned!(at(it)=> .climbing::<#world, #ty, #it>()));
                quote_spanned!(span=> #ecs::__private::EventInfo::listed::<#ty>(#name, #stable_name, #origin, #limit, #external) #climb)
            }
            _ => {
                let names = [name.clone(), format!("Outgoing<{name}>"), format!("Incoming<{name}>")];
                quote_spanned!(span=> #ecs::__private::RelationInfo::listed::<#ty>([#(#names),*], #stable_name, #origin, #limit) #inertia)
            }
        }
    }
}

impl Declaration {
    /// Gives each type that a macro makes a name, and returns the items that do so.
    pub fn pin(&mut self, scope: &Scope) -> TokenStream {
        let overrides = self.overrides.iter_mut().map(|(_, entry)| entry);
        let entries = self.lists.iter_mut().flatten().chain(overrides).map(|entry| &mut entry.ty);
        let members = self.groups.iter_mut().chain(&mut self.sectors).flat_map(|layout| &mut layout.members);
        let mut pins = Pins::new(scope);
        for ty in entries.chain(members) {
            *ty = syn::Type::Verbatim(pins.alias(ty));
        }
        pins.items
    }

    /// Each module that is included, directly or not, once. The types name a stand-in world, `__Any`.
    pub fn modules(&self, scope: &Scope) -> Vec<Included> {
        let (ecs, any) = (&scope.ecs, scope.name("__Any"));
        let mut modules: Vec<Included> = Vec::new();
        for (path, summaries) in self.includes.iter().zip(&self.summaries) {
            let Some(Summary { arguments: parameters, .. }) = summaries.last() else { continue };
            for (position, summary) in summaries.iter().map(|it| it.instance(parameters, path)).enumerate() {
                if !modules.iter().any(|known| known.summary.is_same(&summary)) {
                    let direct = quote_spanned!(at(path)=> <#any as #path>::__List);
                    let nth = quote_spanned!(at(path)=> #ecs::__private::Nth<#INCLUDED, #position, #any>);
                    modules.push(Included {
                        summary,
                        list: quote_spanned!(at(path)=> <#direct as #nth>::Type),
                        bounds: quote!(#any: #path, #direct: #nth),
                    });
                }
            }
        }
        modules
    }

    /// The types that visit this declaration's own data.
    pub fn visited(&self, ecs: &TokenStream) -> Vec<TokenStream> {
        let entries =
            DATA.into_iter().flat_map(|list| self.lists[list as usize].iter().map(move |it| (list.names().1, &it.ty)));
        entries.map(|(listed, ty)| quote!(#ecs::__private::#listed<#ty>)).collect()
    }
}

/// Implements `Visit` for `target` by visiting `parts` in order.
pub fn visit(
    scope: &Scope,
    generics: &TokenStream,
    world: &TokenStream,
    target: &TokenStream,
    parts: &[TokenStream],
) -> TokenStream {
    visit_where(scope, [generics, &quote!()], world, target, parts)
}

/// The same with predicates about the generics, each with a comma after it.
pub fn visit_where(
    scope: &Scope,
    [generics, predicates]: [&TokenStream; 2],
    world: &TokenStream,
    target: &TokenStream,
    parts: &[TokenStream],
) -> TokenStream {
    let (ecs, v, all) = (&scope.ecs, scope.name("__V"), tuple(parts));
    let visit = quote!(#ecs::__private::Visit<#world, #v>);
    quote! {
        #[automatically_derived]
        unsafe impl<#generics #v> #visit for #target where #predicates #(#parts: #visit),* {
            const TOUR: #ecs::__private::Tour<#v> = <#all as #visit>::TOUR;
        }
    }
}
