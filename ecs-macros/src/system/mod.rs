//! `#[system]` and `#[filter]`.

mod expand;
mod lifetimes;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, ItemFn, parse_quote};

/// An error comes with the plain function and an empty system, so that it is the only one.
pub fn system(options: TokenStream, item: TokenStream) -> TokenStream {
    let ecs = crate::root::ecs();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let error =
            syn::Error::new(proc_macro2::Span::call_site(), "`#[system]` goes on a free function").into_compile_error();
        return quote!(#error #item);
    };
    let (inputs, attributes) = (function.sig.inputs.to_token_stream(), function.attrs.clone());
    let with_inputs = |inputs| {
        let mut function = ItemFn { attrs: attributes.clone(), ..function.clone() };
        function.sig.inputs = parse_quote!(#inputs);
        quote!(#[#ecs::system(#options)] #function)
    };
    if let Some(calls) = crate::cfg::split(&inputs, with_inputs) {
        return calls;
    }
    let system = parse::system(options, &mut function).and_then(|system| validate::system(&function, system));
    let glue = match system {
        Ok(system) => expand::system(&mut function, &system),
        Err(error) => {
            function.attrs.push(parse_quote!(#[allow(dead_code)]));
            let stand_in = function.sig.receiver().is_none().then(|| expand::stand_in(&function));
            [error.into_compile_error()].into_iter().chain(stand_in).collect()
        }
    };
    quote!(#function #glue)
}

/// `#[system]` removes the filters below it, so this one stands above. It moves below.
pub fn filter(filters: &TokenStream, item: TokenStream) -> TokenStream {
    let is_system = |attribute: &Attribute| parse::is_named(attribute, "system");
    match syn::parse2::<ItemFn>(item.clone()) {
        Ok(mut function) if function.attrs.iter().any(is_system) => {
            function.attrs.push(parse_quote!(#[filter(#filters)]));
            function.into_token_stream()
        }
        parsed => {
            let message = "`#[filter]` goes on a function that has `#[system]`; add that";
            let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
            let item = if parsed.is_ok() { system(TokenStream::new(), item) } else { item };
            quote!(#error #item)
        }
    }
}
