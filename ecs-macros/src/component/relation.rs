//! Implements `Relation`.

use super::Derived;
use crate::util::is;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

const OPTIONS: [&str; 3] = ["one_target", "acyclic", "despawn_sources"];

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut chosen = std::collections::BTreeSet::new();
    let read = input.attrs.iter().filter(|attribute| is(attribute.path(), "relation")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            let unknown =
                || meta.error("unknown option; a relation takes `one_target`, `acyclic` and `despawn_sources`");
            chosen.insert(OPTIONS.into_iter().find(|option| is(&meta.path, option)).ok_or_else(unknown)?);
            Ok(())
        })
    });
    let error = read.err().map(syn::Error::into_compile_error);
    let constants = chosen.iter().map(|option| format_ident!("{}", option.to_uppercase()));
    let Derived { scope, ty, generics, allowed } = Derived::new(input);
    let (ecs, core, (impl_generics, _, where_clause)) = (&scope.ecs, &scope.core, generics.split_for_impl());
    quote! {
        #error
        #allowed
        #[automatically_derived]
        impl #impl_generics #ecs::Relation for #ty #where_clause {
            #(const #constants: #core::primitive::bool = true;)*
        }
    }
}
