//! `world!` and `module!`.
//!
//! Each `include` takes one round trip: the macro calls the module's own macro, which calls it again
//! with a summary of the module in front of the input.

mod cloning;
mod entries;
mod expand;
mod indexes;
mod inspectable;
mod lists;
mod module;
mod observers;
mod overrides;
mod parse;
mod schedules;
mod states;
mod summary;

use crate::scope::Scope;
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

fn declare(
    whole: TokenStream,
    form: Form,
    name: &TokenStream,
    expand: fn(&Scope, Declaration) -> TokenStream,
) -> TokenStream {
    let (ecs, input) = crate::root::split(whole.clone());
    if let Some(calls) = crate::cfg::split(&whole, |whole| quote!(#ecs::__private::#name! { #whole })) {
        return calls;
    }
    match (|input: ParseStream<'_>| parse::declaration(input, form)).parse2(input.clone()) {
        Err(error) => error.into_compile_error(),
        Ok(None) => TokenStream::new(),
        Ok(Some(mut declaration)) => match declaration.includes.get(declaration.summaries.len()) {
            Some(next) => {
                let mut next = next.clone();
                next.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
                quote!(#next! { [#ecs::__private::#name] #whole })
            }
            None => {
                let scope = Scope::new(ecs, &input);
                declaration.check_arguments();
                declaration.complete_states(&scope);
                let errors: TokenStream = declaration.errors.iter().map(syn::Error::to_compile_error).collect();
                [errors, expand(&scope, declaration)].into_iter().collect()
            }
        },
    }
}
