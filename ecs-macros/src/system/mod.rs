//! `#[system]` and `#[filter]`.

mod companion;
mod expand;
pub mod lifetimes;
pub mod observer;
mod outcome;
mod parse;
mod units;
mod validate;

use crate::lints;
use crate::scope::Scope;
use crate::util::any_token;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, ItemFn, Type, parse_quote};

/// An error comes with the plain function and an empty system, so that it is the only one.
pub fn system(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let error =
            syn::Error::new(proc_macro2::Span::call_site(), "`#[system]` goes on a free function").into_compile_error();
        return quote!(#error #item);
    };
    let ItemFn { attrs, sig, .. } = &function;
    // The second call cannot see how the first was spelled, so it is told where `ecs` is.
    let (ecs, options) = parse::root(options);
    let with_signature = |signature| {
        let function = ItemFn { sig: parse_quote!(#signature), ..function.clone() };
        quote!(#[#ecs::system([#ecs] #options)] #function)
    };
    if let Some(calls) = crate::cfg::split(&sig.to_token_stream(), with_signature) {
        return calls;
    }
    let scope = Scope::new(ecs, &quote!(#options #(#attrs)* #sig));
    let system = parse::system(options, &mut function).and_then(|system| validate::system(&function, system));
    let glue = match system {
        Ok(system) => expand::system(&scope, &mut function, &system),
        Err(error) => {
            let stand_in = function.sig.receiver().is_none().then(|| expand::stand_in(&scope, &function));
            [error.into_compile_error()].into_iter().chain(stand_in).collect()
        }
    };
    [without_signature_lints(function), glue].into_iter().collect()
}

/// The form of a system's signature is the library's choice, so lints on it are to pass it over.
fn without_signature_lints(mut function: ItemFn) -> TokenStream {
    for input in &mut function.sig.inputs {
        let FnArg::Typed(input) = input else { continue };
        lints::relax(&mut input.attrs);
        // Clippy takes no type with fewer names for too complex.
        let mut names = 0;
        if any_token(input.ty.to_token_stream(), &mut |token| {
            names += usize::from(matches!(token, TokenTree::Ident(_)));
            names >= 5
        }) {
            *input.ty = Type::Verbatim(lints::generated_span(&input.ty, true));
        }
    }
    lints::relax(&mut function.attrs);
    // This lint looks into macros too. Where it is forbidden, such a function is refused either way.
    if function.sig.inputs.len() > 7 {
        function.attrs.insert(0, parse_quote!(#[allow(clippy::too_many_arguments)]));
    }
    let outer: Vec<_> = function.attrs.extract_if(.., |it| matches!(it.style, syn::AttrStyle::Outer)).collect();
    let function = lints::generated_span(&function, false);
    quote!(#(#outer)* #function)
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
