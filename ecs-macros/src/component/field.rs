//! `field!(Component.name)`, and the way from a component to the field that it names.

use crate::scope::Scope;
use crate::util::{at, is, mentions};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{DeriveInput, Field, Generics, Member, Result, Token, Type, parse_quote};

/// The name under which a tracked field's number is kept.
pub fn name(member: &Member) -> Ident {
    match member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(index) => format_ident!("_{}", index.index, span = index.span),
    }
}

/// A reference to a field of `value`. A packed one cannot be borrowed and need not be `Copy`, so it leaves a clone.
pub fn borrow(Scope { core, .. }: &Scope, input: &DeriveInput, value: &TokenStream, member: &Member) -> TokenStream {
    let (span, member) = (at(member), super::member(member));
    if input.attrs.iter().any(|it| is(it.path(), "repr") && mentions(it, &parse_quote!(packed))) {
        quote_spanned!(span=> &{ #core::clone::Clone::clone(#value).#member })
    } else {
        quote_spanned!(span=> &#value.#member)
    }
}

/// Implements `FieldAt` for each tracked field, through a private trait since the field's type may be private.
pub fn lenders(
    scope: &Scope,
    input: &DeriveInput,
    ty: &TokenStream,
    generics: &Generics,
    tracked: &[(Member, Field)],
) -> TokenStream {
    let Scope { private, core, .. } = scope;
    let [own, n, t, r] = ["__FieldAt", "__N", "__T", "__R"].map(|name| scope.name(name));
    let (it, look) = (scope.variable("component"), scope.variable("look"));
    let lend = quote!(fn lend<#r>(#it: &Self, #look: impl #core::ops::FnOnce(&Self::Type) -> #r) -> #r);
    let (parameters, _, bounds) = generics.split_for_impl();
    let fields = tracked.iter().zip(1_usize..).map(|((member, field), number)| {
        let (field_type, field) = (&field.ty, borrow(scope, input, &quote!(#it), member));
        quote!(impl #parameters #own<#number> for #ty #bounds { type Type = #field_type; #[inline] #lend { #look(#field) } })
    });
    let mut any = generics.clone();
    any.params.extend::<[syn::GenericParam; 2]>([parse_quote!(#t), parse_quote!(const #n: #core::primitive::usize)]);
    any.make_where_clause().predicates.push(parse_quote!(Self: #own<#n, Type = #t>));
    let (parameters, _, bounds) = any.split_for_impl();
    quote! {
        trait #own<const #n: #core::primitive::usize> { type Type; #lend; }
        #(#fields)*
        #[automatically_derived]
        impl #parameters #private::FieldAt<#n> for #ty #bounds {
            type Type = #t;
            #[inline]
            fn lend<#r>(#it: &Self, #look: impl #core::ops::FnOnce(&#t) -> #r) -> #r { <Self as #own<#n>>::lend(#it, #look) }
        }
    }
}

pub fn expand(input: TokenStream) -> TokenStream {
    let (ecs, input) = crate::root::split(input);
    let parse = |input: ParseStream<'_>| -> Result<TokenStream> {
        let component: Type = input.parse()?;
        input.parse::<Token![.]>().map_err(|error| syn::Error::new(error.span(), "write `field!(Component.field)`"))?;
        let name = name(&input.parse()?);
        Ok(
            quote!(#ecs::__private::Field<#component, { <#component as #ecs::__private::TrackedFields>::NUMBERS.#name }>),
        )
    };
    parse.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}
