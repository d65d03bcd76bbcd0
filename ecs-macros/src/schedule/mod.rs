//! `schedule!`.

mod condition;
mod expand;
mod parse;
mod stages;

use crate::scope::Scope;
use proc_macro2::TokenStream;
use quote::quote;

pub fn schedule(whole: TokenStream) -> TokenStream {
    let (ecs, input) = crate::root::split(whole.clone());
    if let Some(calls) = crate::cfg::split(&whole, |whole| quote!(#ecs::__private::schedule! { #whole })) {
        return calls;
    }
    let scope = Scope::new(ecs, &input);
    match syn::parse2::<parse::Items>(input) {
        Ok(items) => items.0.iter().map(|item| expand::item(&scope, item)).collect(),
        Err(error) => error.into_compile_error(),
    }
}
