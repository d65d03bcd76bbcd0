//! Implements `QueryData`.
//!
//! Beside the struct it defines a twin, which has the same field names and a type parameter for each field. So the twin
//! can hold the items of any fields, and with their read-only forms it is the read-only form of the struct.

use super::Composed;
use super::forward::forwarded;
use crate::lints::generated;
use crate::system::lifetimes::with_lifetime;
use crate::util::{argument_of, at, last_segment, mentions, tuple, unwrapped};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DeriveInput, Fields, GenericArgument, Generics, Lifetime, PathArguments, Result, Type, parse_quote};

pub fn query_data(input: &DeriveInput) -> Result<TokenStream> {
    let composed = Composed::new(input, "query data, such as `&'a T`")?;
    let Composed { scope, ty, allowed, values, fields, .. } = &composed;
    let (ecs, private, name) = (&scope.ecs, &scope.private, generated(&input.ident));
    let ([alias, world], twin) = (["__Twin", "__W"].map(|it| scope.name(it)), twin_name(&composed));
    let (item, items): (Lifetime, _) = (parse_quote!('__item), tuple(values));
    let double = composed.with_arguments(&alias, &parse_quote!('static));
    let all = quote!(<#double as #private::Composed>::Fields);

    let is_twin = fields.iter().any(|field| yields_another_type(&input.generics, &field.ty));
    let (whole, assembled) = if is_twin {
        (quote!(<#double as #ecs::QueryData>::Item<#item>), composed.construct(&twin, values))
    } else {
        let fill = |(value, field): (&Ident, &syn::Field)| {
            let ty = with_lifetime(&input.generics, &field.ty, "_");
            quote_spanned!(at(&field.ty)=> #private::Fills::<#ty>::fill(#value))
        };
        let filled: Vec<_> = values.iter().zip(*fields).map(fill).collect();
        (composed.with_arguments(&name, &item), composed.construct(&name, &filled))
    };
    // A constant in a type cannot depend on a parameter, so then the spelling has to tell.
    let writes = if is_twin {
        quote!(true)
    } else if input.generics.params.len() == input.generics.lifetimes().count() {
        quote!({ <#all as #ecs::QueryData>::EAGER || <#all as #ecs::QueryData>::LAZY })
    } else {
        let writes = ["mut", "Mut"].iter().any(|word| mentions(fields, &Ident::new(word, name.span())));
        quote!(#writes)
    };
    let read_only = quote!(<#double as #ecs::QueryData>::ReadOnly);

    let (definitions, twin, pattern) = (
        composed.alias(&alias, &quote!(data), |types| quote!(#twin<#(#types),*>)),
        self::twin(&composed),
        composed.construct(&quote!(Self), values),
    );
    let implement = |what: TokenStream| composed.implement(&what, ty, &[], &quote!());
    let (is_composed, is_data) = (implement(quote!(#private::Composed)), implement(quote!(#ecs::QueryData)));
    // The binder keeps a bound that does not hold from being an error.
    let reads = composed.implement(&quote!(#ecs::ReadOnlyData), ty, &[], &quote!(for<#item> #all: #ecs::ReadOnlyData));
    let (data_in, store) = (data_in(&composed, &all), quote!(#world: #private::HasData<#all>));
    let is_in = composed.implement(&quote!(#private::DataIn<#world>), ty, &[&world], &store);
    let forwarded = forwarded(scope);
    Ok(quote! {
        #allowed
        const _: () = {
            #definitions
            #twin

            #[automatically_derived]
            #is_composed {
                type Fields = #all;
                type Whole<#item> = #whole;

                #[inline(always)]
                fn assemble<#item>(#items: <Self::Fields as #ecs::QueryData>::Item<#item>) -> Self::Whole<#item> {
                    #assembled
                }

                fn mention_fields(&self) {
                    let #pattern = self;
                }
            }

            #[automatically_derived]
            unsafe #is_data {
                type ReadOnly = <#private::Writes<#writes> as #private::Pick>::ReadOnly<Self, #read_only>;
                #forwarded
            }

            #[automatically_derived]
            unsafe #reads {}

            #[automatically_derived]
            unsafe #is_in { #data_in }
        };
    })
}

fn twin_name(composed: &Composed<'_>) -> Ident {
    composed.scope.name(&format!("{}Item", composed.input.ident.unraw()))
}

/// The items of `DataIn`, for a type that is fetched as `fields`.
fn data_in(Composed { scope, .. }: &Composed<'_>, fields: &TokenStream) -> TokenStream {
    let (private, world, store) = (&scope.private, scope.name("__W"), scope.variable("store"));
    quote! {
        const ACCESS: #private::Access = <#world as #private::HasData<#fields>>::ACCESS;

        #[inline(always)]
        fn view(#store: &#private::Store<#world>) -> Self::View<'_> {
            <#world as #private::HasData<#fields>>::view(#store)
        }
    }
}

fn twin(composed @ Composed { scope, fields, values, .. }: &Composed<'_>) -> TokenStream {
    let (ecs, private, core, name) = (&scope.ecs, &scope.private, &scope.core, twin_name(composed));
    let types: Vec<_> = (0..fields.len()).map(|position| format_ident!("__F{position}")).collect();
    let declared = fields.iter().zip(&types).map(|(syn::Field { vis, ident, .. }, ty)| {
        let name = ident.iter().map(generated);
        quote!(#vis #(#name:)* #ty)
    });
    let body = if let Fields::Unnamed(_) = fields { quote!((#(#declared),*);) } else { quote!({ #(#declared),* }) };
    let (all, items, assembled) = (tuple(&types), tuple(values), composed.construct(&name, values));
    let forwarded = forwarded(scope);
    quote! {
        #[derive(#core::clone::Clone, #core::marker::Copy, #core::fmt::Debug)]
        pub struct #name<#(#types),*> #body

        #[automatically_derived]
        impl<#(#types: #ecs::QueryData),*> #private::Composed for #name<#(#types),*> {
            type Fields = #all;
            type Whole<'a> = #name<#(#types::Item<'a>),*>;

            #[inline(always)]
            fn assemble<'a>(#items: <Self::Fields as #ecs::QueryData>::Item<'a>) -> Self::Whole<'a> {
                #assembled
            }
        }

        #[automatically_derived]
        unsafe impl<#(#types: #ecs::QueryData),*> #ecs::QueryData for #name<#(#types),*> {
            type ReadOnly = #name<#(#types::ReadOnly),*>;
            #forwarded
        }

        #[automatically_derived]
        unsafe impl<#(#types: #ecs::ReadOnlyData),*> #ecs::ReadOnlyData for #name<#(#types),*> {}
    }
}

/// Whether the spelling of a field shows that its item is not of its own type.
fn yields_another_type(generics: &Generics, ty: &Type) -> bool {
    let is_static = |lifetime: &Lifetime| lifetime.ident == "static";
    match (unwrapped(ty), argument_of(ty, "Option"), last_segment(ty)) {
        (Type::Reference(reference), ..) => reference.lifetime.as_ref().is_some_and(is_static),
        (Type::Tuple(tuple), ..) => tuple.elems.iter().any(|member| yields_another_type(generics, member)),
        (_, Some(inner), _) => yields_another_type(generics, inner),
        (.., Some(last)) => match &last.arguments {
            PathArguments::AngleBracketed(list) => {
                ["Present", "Copied"].iter().any(|name| last.ident.unraw() == name)
                    || list.args.iter().any(|it| matches!(it, GenericArgument::Lifetime(it) if is_static(it)))
            }
            _ => generics.type_params().any(|param| param.ident == last.ident),
        },
        _ => false,
    }
}
