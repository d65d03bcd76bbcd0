//! Implements `Component`.

use super::parse::Options;
use crate::util::at;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{DeriveInput, parse_quote};

pub fn component(input: &DeriveInput, options: &Options) -> TokenStream {
    let (ecs, name) = (crate::root::ecs(), &input.ident);
    let Options { compare, versioned, stamped, requires, tracked } = options;
    let compared = *compare || !tracked.is_empty();

    let (mut generics, check) = super::stored(input);
    if compared && !generics.params.is_empty() {
        let equality = compare.then(|| quote!(+ ::core::cmp::PartialEq));
        generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::clone::Clone #equality));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let implement = |what: TokenStream, body: TokenStream| quote!(#[automatically_derived] impl #impl_generics #what #name #type_generics #where_clause { #body });

    let (fields, parts) = (tracked.len(), 1..=tracked.len());
    let field_names = tracked.iter().map(|(member, _)| crate::util::spelling(member).replace("r#", ""));
    let tracking = (compared || *versioned || *stamped).then(|| {
        quote! {
            const TRACKING: #ecs::__private::Tracking =
                #ecs::__private::Tracking { compare: #compare, versioned: #versioned, stamped: #stamped, fields: #fields, field_names: &[#(#field_names),*] };
        }
    });
    let comparison = compared.then(|| {
        let whole = compare.then(|| quote_spanned!(at(name)=> 0 => <Self as ::core::cmp::PartialEq>::eq(self, __other),));
        let arms = tracked.iter().zip(parts.clone()).map(|((member, _), part)| {
            quote_spanned!(at(member)=> #part => ::core::cmp::PartialEq::eq(&self.#member, &__other.#member),)
        });
        quote_spanned! {at(name)=>
            const CLONE: ::core::option::Option<fn(&Self) -> Self> = ::core::option::Option::Some(::core::clone::Clone::clone);

            #[inline]
            fn same_part(&self, __other: &Self, __part: ::core::primitive::usize) -> ::core::primitive::bool {
                match __part { #whole #(#arms)* _ => false }
            }
        }
    });
    let mut output = implement(quote!(#ecs::Component for), quote!(#tracking #comparison));
    output.extend(implement(quote!(#ecs::__private::Formed for), quote!(type Form = #ecs::__private::Single;)));
    output.extend(versioned.then(|| implement(quote!(#ecs::Versioned for), quote!())));
    output.extend(stamped.then(|| implement(quote!(#ecs::Stamped for), quote!())));
    if !tracked.is_empty() {
        // A misspelled field makes the compiler suggest the right one, and print this name.
        let numbers = format_ident!("TrackedFieldsOf{name}", span = Span::call_site());
        let names: Vec<_> = tracked.iter().map(|(member, _)| super::field::name(member)).collect();
        let visibilities = tracked.iter().map(|(_, visibility)| visibility);
        let body = quote!(type Numbers = #numbers; const NUMBERS: #numbers = #numbers { #(#names: #parts),* };);
        output.extend(quote! {
            #[allow(dead_code, non_snake_case, unreachable_pub, unnameable_types)]
            pub struct #numbers { #(#visibilities #names: ::core::primitive::usize),* }
        });
        output.extend(implement(quote!(#ecs::__private::TrackedFields for), body));
    }

    let mut generics = super::with_world(&generics);
    let bounds = requires.iter().map(|required| -> syn::WherePredicate { parse_quote!(__W: #ecs::Has<#required>) });
    generics.make_where_clause().predicates.extend(bounds);
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let requirements = requires.iter().map(|ty| quote_spanned!(at(ty)=> #ecs::__private::Requirement::of::<#ty>()));
    output.extend(quote! {
        #[automatically_derived]
        impl #impl_generics #ecs::__private::Listable<__W> for #name #type_generics #where_clause {
            const REQUIRED: &'static [#ecs::__private::Requirement<__W>] = &[#(#requirements),*];
        }
    });
    quote!(const _: () = { #check #output };)
}
