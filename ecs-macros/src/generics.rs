//! The type and const parameters of a schedule, a set or a module.

use crate::scope::Scope;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, GenericParam, Generics, Result};

#[derive(Default)]
pub struct Parameters(pub Generics);

impl Parameters {
    /// Reads what stands between a name and its braces.
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        let generics = Generics { where_clause: None, ..input.parse()? };
        let is_plain = |param: &&GenericParam| match param {
            GenericParam::Type(param) => param.default.is_none(),
            GenericParam::Const(param) => param.default.is_none(),
            GenericParam::Lifetime(_) => false,
        };
        match generics.params.iter().find(|param| !is_plain(param)) {
            Some(param) => {
                Err(Error::new_spanned(param, "only type and const parameters without a default can stand here"))
            }
            None => Ok(Self(Generics { where_clause: input.parse()?, ..generics })),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.params.is_empty()
    }

    pub fn names(&self) -> Vec<&Ident> {
        let names = self.0.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(&param.ident),
            GenericParam::Const(param) => Some(&param.ident),
            GenericParam::Lifetime(_) => None,
        });
        names.collect()
    }

    /// `<A, N>`, or nothing.
    pub fn arguments(&self) -> TokenStream {
        let (_, arguments, _) = self.0.split_for_impl();
        quote!(#arguments)
    }

    /// The parameters for an `impl`, each with a comma after it.
    pub fn declared(&self) -> TokenStream {
        let params = self.0.params.iter();
        quote!(#(#params,)*)
    }

    /// The predicates for an `impl`, each with a comma after it. All that a world stores is `'static`.
    pub fn predicates(&self) -> TokenStream {
        let written = self.0.where_clause.iter().flat_map(|clause| &clause.predicates);
        let types = self.0.type_params().map(|param| &param.ident);
        quote!(#(#written,)* #(#types: 'static,)*)
    }

    /// What follows the name of a struct that holds nothing and has these parameters, without their bounds.
    pub fn marker(&self, scope: &Scope) -> TokenStream {
        if self.is_empty() {
            return quote!(;);
        }
        let (core, types) = (&scope.core, self.0.type_params().map(|param| &param.ident));
        let declared = self.0.params.iter().map(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident),
            other => quote!(#other),
        });
        quote!(<#(#declared),*>(#core::marker::PhantomData<(#(fn(#types) -> #types,)*)>);)
    }

    /// An item that keeps the compiler from calling the struct `name` dead.
    pub fn used(&self, scope: &Scope, name: &Ident) -> TokenStream {
        let (private, declared, arguments, predicates) =
            (&scope.private, self.declared(), self.arguments(), self.predicates());
        if self.is_empty() {
            quote!(let _: #name;)
        } else {
            quote!(impl<#declared> #private::Used<#name #arguments> for () where #predicates {})
        }
    }
}
