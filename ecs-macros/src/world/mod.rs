//! `world!` and `module!`.
//!
//! Each `include` takes one round trip: the macro calls the module's own macro, which calls it again
//! with a summary of the module in front of the input.

mod entries;
mod expand;
mod module;
mod parse;

use parse::{Declaration, Form};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};

pub fn world(input: TokenStream) -> TokenStream {
    declare(input, Form::World, &quote!(world), expand::world)
}

pub fn module(input: TokenStream) -> TokenStream {
    declare(input, Form::Module, &quote!(module), module::module)
}

fn declare(input: TokenStream, form: Form, name: &TokenStream, expand: fn(&Declaration) -> TokenStream) -> TokenStream {
    let ecs = crate::root::ecs();
    if let Some(calls) = crate::cfg::split(&input, |input| quote!(#ecs::__private::#name! { #input })) {
        return calls;
    }
    match (|input: ParseStream<'_>| parse::declaration(input, form)).parse2(input.clone()) {
        Err(error) => error.into_compile_error(),
        Ok(None) => TokenStream::new(),
        Ok(Some(declaration)) => match declaration.includes.get(declaration.summaries.len()) {
            Some(next) => quote!(#next! { [#ecs::__private::#name] #input }),
            None => declaration.errors.iter().map(syn::Error::to_compile_error).chain([expand(&declaration)]).collect(),
        },
    }
}
