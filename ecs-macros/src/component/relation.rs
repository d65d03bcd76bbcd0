//! Implements `Relation`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

const OPTIONS: [&str; 3] = ["one_target", "acyclic", "despawn_sources"];

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut chosen = std::collections::BTreeSet::new();
    let read = input.attrs.iter().filter(|attribute| attribute.path().is_ident("relation")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            let unknown =
                || meta.error("unknown option; a relation takes `one_target`, `acyclic` and `despawn_sources`");
            chosen.insert(OPTIONS.into_iter().find(|option| meta.path.is_ident(option)).ok_or_else(unknown)?);
            Ok(())
        })
    });
    let error = read.err().map(syn::Error::into_compile_error);
    let constants = chosen.iter().map(|option| format_ident!("{}", option.to_uppercase()));
    let (ecs, name, generics) = (crate::root::ecs(), &input.ident, super::storable(input));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #error
        #[automatically_derived]
        impl #impl_generics #ecs::Relation for #name #type_generics #where_clause {
            #(const #constants: ::core::primitive::bool = true;)*
        }
    }
}
