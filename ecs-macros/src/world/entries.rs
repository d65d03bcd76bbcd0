//! What `world!` and `module!` both generate from their lists.

use super::parse::{Declaration, Entry, LISTS, List, Summary};
use crate::util::{at, short_spelling};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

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

impl List {
    /// The trait that gives an entry its id, the type that visits it, and the module's constant.
    pub fn names(self) -> (Ident, Ident, Ident) {
        let (has, listed, constant) = match self {
            Self::Components => ("Has", "ListedComponent", "COMPONENTS"),
            Self::Resources => ("HasResource", "ListedResource", "RESOURCES"),
            Self::Events => ("HasEvent", "ListedEvent", "EVENTS"),
            Self::Relations => ("HasRelation", "ListedRelation", "RELATIONS"),
        };
        (format_ident!("{has}"), format_ident!("{listed}"), format_ident!("{constant}"))
    }
}

impl Entry {
    /// The constant description of this entry in `world`.
    pub fn info(&self, list: List, module: &str, world: &TokenStream, ecs: &TokenStream) -> TokenStream {
        let (ty, name, span) = (&self.ty, short_spelling(&self.ty), at(&self.ty));
        let stable_name = self.name.as_ref().map_or_else(|| name.clone(), syn::LitStr::value);
        let named = self.name.is_some();
        let origin = quote!(#ecs::__private::Origin { module: #module, named: #named });
        let limit = self.limit.as_ref().map_or(quote!(::core::primitive::usize::MAX), |limit| quote!(#limit));
        match list {
            List::Components => {
                let [on_add, on_replace, on_remove] = self.hooks.each_ref().map(|hook| match hook {
                    Some(hook) => quote_spanned!(at(hook)=> ::core::option::Option::Some(#hook)),
                    None => quote!(::core::option::Option::None),
                });
                quote_spanned! {span=>
                    #ecs::__private::ComponentInfo::listed::<#world, #ty>(#ecs::__private::ComponentOptions {
                        name: #name, stable_name: #stable_name, origin: #origin, limit: #limit,
                        on_add: #on_add, on_replace: #on_replace, on_remove: #on_remove,
                    })
                }
            }
            List::Resources => {
                let make = match &self.initial {
                    Some(initial) => quote!(|| #initial),
                    None => quote_spanned!(span=> <#ty as #ecs::__private::DefaultResource>::initial),
                };
                quote_spanned!(span=> #ecs::__private::ResourceInfo::listed::<#ty>(#name, #stable_name, #origin, #make))
            }
            List::Events => {
                let external = self.external;
                quote_spanned!(span=> #ecs::__private::EventInfo::listed::<#ty>(#name, #stable_name, #origin, #limit, #external))
            }
            List::Relations => {
                let names = [name.clone(), format!("Outgoing<{name}>"), format!("Incoming<{name}>")];
                quote_spanned!(span=> #ecs::__private::RelationInfo::listed::<#ty>([#(#names),*], #stable_name, #origin, #limit))
            }
        }
    }
}

impl Declaration {
    /// Each module that is included, directly or not, once. The types name a stand-in world, `__Any`.
    pub fn modules(&self, ecs: &TokenStream) -> Vec<Included> {
        let mut modules: Vec<Included> = Vec::new();
        for (path, summaries) in self.includes.iter().zip(&self.summaries) {
            for (position, summary) in summaries.iter().enumerate() {
                if modules.iter().all(|known| known.summary.key != summary.key) {
                    let direct = quote_spanned!(at(path)=> <__Any as #path>::__List);
                    let nth = quote_spanned!(at(path)=> #ecs::__private::Nth<#INCLUDED, #position, __Any>);
                    modules.push(Included {
                        summary: summary.clone(),
                        list: quote_spanned!(at(path)=> <#direct as #nth>::Type),
                        bounds: quote!(__Any: #path, #direct: #nth),
                    });
                }
            }
        }
        modules
    }

    /// The types that visit this declaration's own entries.
    pub fn visited(&self, ecs: &TokenStream) -> Vec<TokenStream> {
        let entries = LISTS
            .into_iter()
            .flat_map(|list| self.lists[list as usize].iter().map(move |entry| (list.names().1, &entry.ty)));
        entries.map(|(listed, ty)| quote!(#ecs::__private::#listed<#ty>)).collect()
    }
}

/// Implements `Visit` for `target` by visiting `parts` in order.
pub fn visit(
    ecs: &TokenStream,
    generics: &TokenStream,
    world: &TokenStream,
    target: &TokenStream,
    parts: &[TokenStream],
) -> TokenStream {
    let visit = quote!(#ecs::__private::Visit<#world, __V>);
    quote! {
        #[automatically_derived]
        unsafe impl<#generics __V> #visit for #target where #(#parts: #visit),* {
            unsafe fn visit(__visitor: &mut __V, __locals: &mut #ecs::__private::Locals<'_>) {
                #(unsafe { <#parts as #visit>::visit(__visitor, __locals) };)*
            }
        }
    }
}
