//! Implements `Bundle`.

use super::Derived;
use crate::scope::Pins;
use crate::util::is;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Field, Result, parse_quote};

fn is_ignored(field: &Field) -> Result<bool> {
    let (unknown, mut found) = ("unknown option; a field of a bundle takes `#[bundle(ignore)]`", false);
    for attribute in field.attrs.iter().filter(|attribute| is(attribute.path(), "bundle")) {
        attribute.parse_nested_meta(|meta| {
            found = true;
            is(&meta.path, "ignore").then_some(()).ok_or(meta.error(unknown))
        })?;
    }
    Ok(found)
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "a bundle is a struct of components; for an enum, derive `Component`";
        return Err(Error::new_spanned(&input.ident, message));
    };
    let Derived { scope, ty, generics, allowed } = Derived::new(input);
    let (ecs, private, core) = (&scope.ecs, &scope.private, &scope.core);
    let [world, any, undropped] = ["__W", "__T", "ABundleCannotImplementDrop"].map(|name| scope.name(name));
    let (mut generics, mut pins) = (super::with_world(&generics, &world), Pins::new(&scope));
    let types: Vec<_> = data.fields.iter().map(|field| pins.project(&field.ty, &generics, &ty, &world)).collect();
    let values: Vec<_> = (0..types.len()).map(|position| scope.variable(position)).collect();
    let (mut put, mut ignored) = (Vec::new(), Vec::new());
    for (field, typed) in data.fields.iter().zip(types.iter().zip(&values)) {
        if is_ignored(field)? { &mut ignored } else { &mut put }.push(typed);
    }
    let [(types, put), (ignored_types, ignored)]: [(Vec<&_>, Vec<&_>); 2] =
        [put, ignored].map(|it| it.into_iter().unzip());
    let bounds = types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #ecs::Bundle<#world>) });
    generics.make_where_clause().predicates.extend(bounds);
    let ((impl_generics, _, where_clause), (own_generics, _, own_bounds)) =
        (generics.split_for_impl(), input.generics.split_for_impl());
    let members = data.fields.members().map(|member| super::member(&member));
    let (sink, pins) = (scope.variable("sink"), pins.items);
    Ok(quote! {
        #allowed
        const _: () = {
            #pins

            #[automatically_derived]
            impl #own_generics #private::Formed for #ty #own_bounds {
                type Form = #private::Several;
            }

            // Its `drop` would run, and could panic, while an entity has only some of its components.
            trait #undropped {}
            impl<#any: #core::ops::Drop> #undropped for #any {}
            impl #own_generics #undropped for #ty #own_bounds {}

            #[automatically_derived]
            unsafe impl #impl_generics #private::Parts<#world, #private::Several> for #ty #where_clause {
                const IDS: #private::Access = #private::Access::All(&[
                    #(<#types as #ecs::Bundle<#world>>::IDS,)*
                    #(#private::Access::ignored::<#ignored_types>(),)*
                ]);

                #[inline(always)]
                fn put_parts(self, #sink: &mut impl #private::Sink<#world>) {
                    // The pattern proves that no later attribute gave the struct other fields.
                    let Self { #(#members: #values),* } = self;
                    #(<#types as #ecs::Bundle<#world>>::put(#put, #sink);)*
                    #(let _: &#ignored_types = &#ignored;)*
                }
            }
        };
    })
}
