//! What becomes of the value that a system returns.

use crate::scope::Scope;
use crate::util::{at, spelling, unwrapped};
use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{ItemFn, ReturnType, Type};

/// The return type, if it may be a `Result`. Only a system that has one pays for listing errors.
pub fn fallible(function: &ItemFn) -> Option<&Type> {
    let ReturnType::Type(_, ty) = &function.sig.output else { return None };
    (!["()", "bool"].contains(&&*spelling(unwrapped(ty)))).then_some(ty)
}

/// Matches the result of a `call` that returns `ty`. `passed` and `failed` are given its answer or its `SystemError`.
pub fn handle(
    scope: &Scope,
    (function, ty): (&ItemFn, &Type),
    call: &TokenStream,
    may_decide: bool,
    [passed, failed]: [&dyn Fn(TokenStream) -> TokenStream; 2],
) -> TokenStream {
    let (Scope { private, core, .. }, name) = (scope, syn::ext::IdentExt::unraw(&function.sig.ident).to_string());
    let (span, mut value) = (at(ty), scope.variable("value"));
    value.set_span(value.span().located_at(span));
    let (passed, failed) =
        (passed(quote_spanned!(span=> #value)), failed(quote_spanned!(span=> #value.describe(#name))));
    quote_spanned! {span=>
        match #private::Returned::<#may_decide>::into_result({ #call }) {
            #core::result::Result::Ok(#value) => #passed,
            #core::result::Result::Err(#value) => #failed,
        }
    }
}
