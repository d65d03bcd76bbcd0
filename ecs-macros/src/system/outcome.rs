//! What becomes of the value that a system returns.

use crate::scope::Scope;
use crate::util::{at, map_tokens, spelling, unwrapped};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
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
    let (core, name) = (&scope.core, syn::ext::IdentExt::unraw(&function.sig.ident).to_string());
    // An error about the type is to point at it alone.
    let span = at(ty);
    let place = |tokens| {
        map_tokens(tokens, &mut |mut token| {
            token.set_span(token.span().located_at(span));
            token
        })
    };
    let (private, value) = (place(scope.private.clone()), place(scope.variable("value").into_token_stream()));
    let (passed, failed) =
        (passed(quote_spanned!(span=> #value)), failed(quote_spanned!(span=> #value.describe(#name))));
    let may_decide = place(may_decide.into_token_stream());
    quote_spanned! {span=> {
        let #value = #call;
        match #private::Returned::<#may_decide, _, _>::into_result(#value) {
            #core::result::Result::Ok(#value) => #passed,
            #core::result::Result::Err(#value) => #failed,
        }
    }}
}
