//! Implements `Bundle`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (ecs, name) = (crate::root::ecs(), &input.ident);
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(name, "a bundle is a struct of components; for an enum, derive `Component`"));
    };
    let (types, members): (Vec<_>, _) = (data.fields.iter().map(|field| &field.ty).collect(), data.fields.members());
    let mut generics = super::with_world(&super::storable(input));
    let bounds = types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #ecs::Bundle<__W>) });
    generics.make_where_clause().predicates.extend(bounds);
    let ((impl_generics, _, where_clause), (own_generics, type_generics, own_bounds)) =
        (generics.split_for_impl(), input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #own_generics #ecs::__private::Formed for #name #type_generics #own_bounds {
            type Form = #ecs::__private::Several;
        }

        // Its `drop` would run, and could panic, while an entity has only some of its components.
        const _: () = {
            trait ABundleCannotImplementDrop {}
            impl<__T: ::core::ops::Drop> ABundleCannotImplementDrop for __T {}
            impl #own_generics ABundleCannotImplementDrop for #name #type_generics #own_bounds {}
        };

        #[automatically_derived]
        unsafe impl #impl_generics #ecs::__private::Parts<__W, #ecs::__private::Several> for #name #type_generics #where_clause {
            const IDS: #ecs::__private::Access = #ecs::__private::Access::All(&[#(<#types as #ecs::Bundle<__W>>::IDS),*]);

            #[inline(always)]
            fn put_parts(self, __sink: &mut impl #ecs::__private::Sink<__W>) {
                #(<#types as #ecs::Bundle<__W>>::put(self.#members, __sink);)*
            }
        }
    })
}
