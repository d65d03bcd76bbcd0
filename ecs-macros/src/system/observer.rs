//! Tells the observers of components from those of events, which only their spelling can.

use crate::scope::Scope;
use crate::util::{argument_of, at, unwrapped};
use syn::{Type, parse_quote_spanned};

/// The last two cannot be observed, and the library says so.
const COLUMN_EVENTS: [&str; 4] = ["Added", "Removing", "Changed", "Removed"];

/// The type that the library is given for a parameter: its own, but for `On<Added<T>>` and `On<Removing<T>>`.
pub fn param(scope: &Scope, ty: &Type) -> Type {
    let (private, event) = (&scope.private, argument_of(ty, "On"));
    if event.is_some_and(|event| COLUMN_EVENTS.iter().any(|name| argument_of(event, name).is_some())) {
        parse_quote_spanned!(at(ty)=> #private::OnColumn<#ty>)
    } else if let Type::Tuple(mut tuple) = unwrapped(ty).clone() {
        tuple.elems.iter_mut().for_each(|member| *member = param(scope, member));
        Type::Tuple(tuple)
    } else {
        ty.clone()
    }
}
