//! The walk that cloning an entity takes.

use super::entries::visit;
use super::expand::{Generator, Listed};
use super::lists::List;
use crate::util::tuple;
use proc_macro2::TokenStream;
use quote::quote;

impl Generator<'_> {
    /// A `Visit` of the components and relations, also those of modules. As one tuple, they make a single bound.
    pub fn entity_data(&self, lists: &[Vec<Listed>]) -> TokenStream {
        let Self { scope, private, world, .. } = self;
        let parts = [List::Components, List::Relations].into_iter().flat_map(|list| {
            let listed = list.names().1;
            lists[list as usize].iter().map(move |Listed { ty, .. }| quote!(#private::#listed<#ty>))
        });
        let (alias, aliased) = self.alias("__EntityData", &tuple(&parts.collect::<Vec<_>>()));
        [alias, visit(scope, &quote!(), world, &quote!(#private::EntityData), &[aliased])].into_iter().collect()
    }
}
