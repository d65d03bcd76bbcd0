//! Hands the types of a world or a module to a macro that drops them, unless the program has an inspector.

use super::lists::DATA;
use super::parse::Declaration;
use crate::scope::Scope;
use proc_macro2::TokenStream;
use quote::quote;

impl Declaration {
    /// `head` is `[generics] [predicates] World, Target`. Only a world lists its `modules`, since it knows them all.
    pub fn inspectable(&self, scope: &Scope, head: &TokenStream, modules: bool) -> TokenStream {
        let lists = DATA.map(|list| {
            let types = self.lists[list as usize].iter().map(|entry| &entry.ty);
            quote!([#(#types),*])
        });
        let (ecs, modules) = (&scope.ecs, self.modules(scope).into_iter().filter(|_| modules).map(|it| it.list));
        quote!(#ecs::__inspectable! { #head; #(#lists)* [#(#modules),*] })
    }
}
