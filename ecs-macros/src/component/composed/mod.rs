//! The derives for structs that stand for the tuple of their fields.

mod data;
mod forward;
mod param;

pub use data::query_data;
pub use param::system_param;

use super::Derived;
use crate::scope::Scope;
use crate::system::lifetimes::outliving;
use crate::util::at;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Fields, GenericParam, Generics, Lifetime, Result, parse_quote};

/// What both derives start from.
struct Composed<'i> {
    input: &'i DeriveInput,
    fields: &'i Fields,
    scope: Scope,
    /// The struct with its own arguments.
    ty: TokenStream,
    /// Its generics, in which no type borrows.
    generics: Generics,
    allowed: TokenStream,
    /// A name for the value of each field.
    values: Vec<Ident>,
}

impl<'i> Composed<'i> {
    /// `what` is what a field is to be.
    fn new(input: &'i DeriveInput, what: &str) -> Result<Self> {
        let name = &input.ident;
        let Data::Struct(syn::DataStruct { fields, .. }) = &input.data else {
            return Err(Error::new_spanned(name, format!("`{name}` must be a struct, each field of which is {what}")));
        };
        if let Some(second) = input.generics.lifetimes().nth(1) {
            let message = format!("`{name}` can have only one lifetime; use the first for all its fields");
            return Err(Error::new_spanned(second, message));
        }
        let (Derived { scope, ty, allowed, .. }, mut generics) = (Derived::new(input), input.generics.clone());
        generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
        let values = (0..fields.len()).map(|position| scope.variable(position)).collect();
        Ok(Self { input, fields, scope, ty, generics, allowed, values })
    }

    /// A name with the struct's arguments, and `lifetime` in place of its own.
    fn with_arguments(&self, name: &Ident, lifetime: &Lifetime) -> TokenStream {
        let arguments = self.generics.params.iter().map(|param| match param {
            GenericParam::Lifetime(_) => lifetime.to_token_stream(),
            GenericParam::Type(param) => param.ident.to_token_stream(),
            GenericParam::Const(param) => param.ident.to_token_stream(),
        });
        quote!(#name<#(#arguments),*>)
    }

    /// An alias with the struct's parameters, for what `join` makes of the fields' types. Unsafe code names those through
    /// it alone, so a macro in one is expanded once. Each is checked first, so that one that does not fit gives one error.
    fn alias(&self, name: &Ident, check: &TokenStream, join: impl Fn(&[&syn::Type]) -> TokenStream) -> TokenStream {
        let (private, checked, generics) = (&self.scope.private, self.scope.name("__Checked"), &self.generics);
        let is_generic = generics.params.iter().any(|param| !matches!(param, GenericParam::Lifetime(_)));
        let concrete = self.fields.iter().filter(|_| !is_generic).map(|field| outliving(generics, &field.ty));
        let checks = concrete.map(|ty| quote_spanned!(at(&ty)=> #private::#check::<#ty>();));
        let types = join(&self.fields.iter().map(|field| &field.ty).collect::<Vec<_>>());
        // A bound of our own keeps the lint on bounds of aliases from those of the user.
        let (core, bounds) = (&self.scope.core, generics.where_clause.iter().flat_map(|clause| &clause.predicates));
        let where_clause = quote!(where #(#bounds,)* (): #core::marker::Sized);
        quote! {
            type #checked = #private::Checked<{ #(#checks)* true }>;
            type #name #generics #where_clause = <fn(&'static ()) -> #types as #private::Returns<#checked>>::Type;
        }
    }

    /// The head of an implementation, with more parameters and bounds than the struct has.
    fn implement(&self, what: &TokenStream, target: &TokenStream, more: &[&Ident], bound: &TokenStream) -> TokenStream {
        let mut generics = self.generics.clone();
        generics.params.extend(more.iter().map(|name| -> GenericParam { parse_quote!(#name) }));
        let (parameters, _, bounds) = generics.split_for_impl();
        let bounds = bounds.iter().flat_map(|clause| &clause.predicates);
        quote!(impl #parameters #what for #target where #(#bounds,)* #bound)
    }

    /// `name { field: value, .. }`, as an expression or a pattern.
    fn construct(&self, name: &impl ToTokens, values: &[impl ToTokens]) -> TokenStream {
        let members = self.fields.members().map(|member| super::member(&member));
        quote!(#name { #(#members: #values),* })
    }
}
