//! Implements `Component`.

use super::Derived;
use super::parse::Options;
use crate::lints::generated;
use crate::scope::Scope;
use crate::util::{at, mentions, spelling};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, parse_quote};

pub fn component(input: &DeriveInput, options: &Options) -> TokenStream {
    let Derived { scope, ty, mut generics, allowed } = Derived::new(input);
    let Scope { ecs, private, core, .. } = &scope;
    let Options { compare, versioned, stamped, split, requires, tracked } = options;
    let compared = *compare || !tracked.is_empty();

    let mut output = bound(&scope, &ty, options, &mut generics);
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let implement = |what: TokenStream, body: TokenStream| quote!(#[automatically_derived] impl #impl_generics #what for #ty #where_clause { #body });

    let fields = tracked.len();
    let field_names = tracked.iter().map(|(member, _)| spelling(member).replace("r#", ""));
    let tracking = (compared || *versioned || *stamped).then(|| {
        quote! {
            const TRACKING: #private::Tracking = #private::Tracking {
                compare: #compare, versioned: #versioned, stamped: #stamped, fields: #fields, field_names: &[#(#field_names),*]
            };
        }
    });
    let comparison = compared.then(|| comparison(&scope, input, options));
    let split = split.then(|| pieces(&scope, input));
    output.extend(implement(quote!(#ecs::Component), quote!(#tracking #comparison #split)));
    output.extend(implement(quote!(#private::Formed), quote!(type Form = #private::Single;)));
    output.extend(versioned.then(|| implement(quote!(#ecs::Versioned), quote!())));
    output.extend(stamped.then(|| implement(quote!(#ecs::Stamped), quote!())));
    if !tracked.is_empty() {
        // A misspelled field makes the compiler suggest the right one, and print this name.
        let numbers = scope.name(&format!("TrackedFieldsOf{}", input.ident.unraw()));
        let names: Vec<_> = tracked.iter().map(|(member, _)| generated(&super::field::name(member))).collect();
        let (visibilities, parts) = (tracked.iter().map(|(_, field)| &field.vis), 1..=fields);
        let body = quote!(type Numbers = #numbers; const NUMBERS: #numbers = #numbers { #(#names: #parts),* };);
        output.extend(quote!(pub struct #numbers { #(#visibilities #names: #core::primitive::usize),* }));
        output.extend(implement(quote!(#private::TrackedFields), body));
        output.extend(super::field::lenders(&scope, input, &ty, &generics, tracked));
    }

    let world = scope.name("__W");
    let mut generics = super::with_world(&generics, &world);
    let bounds =
        requires.iter().map(|(required, _)| -> syn::WherePredicate { parse_quote!(#world: #ecs::Has<#required>) });
    generics.make_where_clause().predicates.extend(bounds);
    for (required, value) in requires {
        if input.generics.type_params().any(|param| mentions(required, &param.ident)) {
            let default = value.is_none().then(|| quote!(+ #core::default::Default));
            generics.make_where_clause().predicates.push(parse_quote!(#required: #ecs::Component #default));
        }
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let requirements = requires.iter().map(|(ty, value)| match value {
        None => quote_spanned!(at(ty)=> #private::Requirement::of::<#world, #ty>()),
        Some(value) => quote_spanned!(at(ty)=> #private::Requirement::given(const { &#private::Given::<#world, #ty>::new(|| #value) })),
    });
    output.extend(quote! {
        #[automatically_derived]
        impl #impl_generics #private::Listable<#world> for #ty #where_clause {
            const REQUIRED: &'static [#private::Requirement] = &[#(#requirements),*];
        }
    });
    quote!(#allowed const _: () = { #output };)
}

/// Adds the bounds that the options need. A type without parameters gets an item instead, which
/// checks it once for all implementations.
fn bound(scope: &Scope, ty: &TokenStream, options: &Options, generics: &mut Generics) -> TokenStream {
    let Scope { private, core, .. } = scope;
    if generics.params.is_empty() {
        let checked = scope.name("__Checked");
        let own = quote!(<fn(&'static ()) -> Self as #private::Returns<#checked>>::Type);
        generics.make_where_clause().predicates.push(parse_quote!(#own: #core::marker::Send + #core::marker::Sync));
        return quote!(type #checked = #private::Checked<{ #private::storable::<#ty>(); true }>;);
    }
    let types = generics.type_params().map(|param| &param.ident);
    let parameters: Vec<_> = types.chain(generics.const_params().map(|param| &param.ident)).cloned().collect();
    let bounds = &mut generics.make_where_clause().predicates;
    if options.compare || !options.tracked.is_empty() {
        let equality = options.compare.then(|| quote!(+ #core::cmp::PartialEq));
        bounds.push(parse_quote!(Self: #core::clone::Clone #equality));
    }
    if options.split {
        bounds.push(parse_quote!(Self: #core::marker::Copy));
    }
    for ty in options.tracked.iter().map(|(_, field)| &field.ty) {
        if parameters.iter().any(|name| mentions(ty, name)) {
            bounds.push(parse_quote!(#ty: #core::cmp::PartialEq));
        }
    }
    TokenStream::new()
}

fn pieces(scope: &Scope, input: &DeriveInput) -> TokenStream {
    let (Scope { private, core, .. }, name) = (scope, input.ident.unraw().to_string());
    let syn::Data::Struct(data) = &input.data else { return TokenStream::new() };
    let fields = data.fields.iter().zip(data.fields.members()).map(|(syn::Field { ty, .. }, member)| {
        let member = super::member(&member);
        quote!(#private::field_at::<#ty>(#core::mem::offset_of!(Self, #member)))
    });
    quote_spanned! {at(&input.ident)=>
        const __SPLIT: #core::option::Option<#private::Split<Self>> =
            #core::option::Option::Some(#private::Split::new(#name, &[#(#fields),*]));
    }
}

fn comparison(scope: &Scope, input: &DeriveInput, options: &Options) -> TokenStream {
    let (core, name, other, part) = (&scope.core, &input.ident, scope.variable("other"), scope.variable("part"));
    let whole =
        options.compare.then(|| quote_spanned!(at(name)=> 0 => <Self as #core::cmp::PartialEq>::eq(self, #other),));
    let arms = options.tracked.iter().zip(1_usize..).map(|((member, _), number)| {
        let span = at(member);
        let [ours, theirs] =
            [quote_spanned!(span=> self), quote!(#other)].map(|it| super::field::borrow(scope, input, &it, member));
        quote_spanned!(span=> #number => #core::cmp::PartialEq::eq(#ours, #theirs),)
    });
    quote_spanned! {at(name)=>
        const CLONE: #core::option::Option<fn(&Self) -> Self> = #core::option::Option::Some(#core::clone::Clone::clone);

        #[inline]
        fn same_part(&self, #other: &Self, #part: #core::primitive::usize) -> #core::primitive::bool {
            match #part { #whole #(#arms)* _ => false }
        }
    }
}
