//! Small pieces that all macros share.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use syn::ext::IdentExt;

/// Tokens as a person would write them, for messages.
pub fn spelling(tokens: &impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    for tight in ["::", "<", "(", "[", "&", "!"] {
        text = text.replace(&format!("{tight} "), tight);
    }
    for tight in ["::", "<", ">", ")", "]", ",", ";", "!"] {
        text = text.replace(&format!(" {tight}"), tight);
    }
    text
}

/// A spelling without the modules in its paths: `a::B<c::D>` gives `B<D>`.
pub fn short_spelling(tokens: &impl ToTokens) -> String {
    let full = spelling(tokens);
    let mut pieces: Vec<&str> = full.split("::").collect();
    let last = pieces.pop().unwrap_or_default();
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || c == '#';
    pieces.iter().map(|piece| piece.trim_end_matches(is_name)).chain([last]).collect()
}

/// A hash that tells one expansion from others. Nothing unsafe relies on it.
pub fn unique_key(name: &impl ToTokens) -> u64 {
    use std::sync::atomic::{AtomicU64, Ordering};
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let (site, mut hasher) = (syn::spanned::Spanned::span(name).unwrap(), DefaultHasher::new());
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"]
        .map(|key| std::env::var(key).ok());
    // The count of expansions tells namesakes in one crate apart. A line number would change with each edit above it.
    (package, site.file(), spelling(name)).hash(&mut hasher);
    // Two crates may compile the same file. The compiler links no two that agree in these arguments.
    let names_crate = |pair: &&[String]| {
        pair[0] == "--crate-name" || pair[1].contains("metadata=") || pair[1].starts_with("--crate-name=")
    };
    COMPILER_ARGUMENTS.windows(2).filter(names_crate).for_each(|pair| pair[1].hash(&mut hasher));
    EXPANSIONS.fetch_add(1, Ordering::Relaxed).hash(&mut hasher);
    hasher.finish()
}

/// The arguments of the program that runs the macro, with those that it reads from a `@file`.
pub static COMPILER_ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let expand = |argument: String| match argument.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    std::env::args_os().flat_map(|argument| expand(argument.to_string_lossy().into_owned())).collect()
});

/// Whether a path is this one word, raw or not.
pub fn is(path: &syn::Path, word: &str) -> bool {
    path.get_ident().is_some_and(|name| name.unraw() == word)
}

/// A tuple of the items, nested where it would be longer than the library's tuples.
pub fn tuple(items: &[impl ToTokens]) -> TokenStream {
    nest(items.iter().map(ToTokens::to_token_stream).collect(), &|items| quote!((#(#items,)*)))
}

/// Joins the items by the dozen until one is left.
pub fn nest<T>(items: Vec<T>, join: &impl Fn(&[T]) -> T) -> T {
    const LONGEST: usize = 12;
    if items.len() <= LONGEST { join(&items) } else { nest(items.chunks(LONGEST).map(join).collect(), join) }
}

/// Applies `change` to every token that is not a group, at any depth.
pub fn map_tokens(tokens: TokenStream, change: &mut impl FnMut(TokenTree) -> TokenTree) -> TokenStream {
    let map = |token| match token {
        TokenTree::Group(group) => regroup(&group, map_tokens(group.stream(), change)),
        other => change(other),
    };
    tokens.into_iter().map(map).collect()
}

pub fn regroup(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
}

/// Whether any token that is not a group passes the test, at any depth.
pub fn any_token(tokens: TokenStream, test: &mut impl FnMut(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => any_token(group.stream(), test),
        other => test(&other),
    })
}

pub fn mentions(tokens: &impl ToTokens, name: &syn::Ident) -> bool {
    let name = name.unraw();
    any_token(tokens.to_token_stream(), &mut |token| matches!(token, TokenTree::Ident(ident) if ident.unraw() == name))
}

/// A span that points at the user's tokens, but that lints still know as generated.
pub fn at(tokens: &impl syn::spanned::Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// The last name in a type's path.
pub fn last_segment(ty: &syn::Type) -> Option<&syn::PathSegment> {
    match unwrapped(ty) {
        syn::Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// A type without the parentheses, or the invisible group of a `macro_rules!`, around it.
pub fn unwrapped(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(group) => unwrapped(&group.elem),
        syn::Type::Paren(paren) => unwrapped(&paren.elem),
        other => other,
    }
}

/// The type argument of `Name<T>`.
pub fn argument_of<'t>(ty: &'t syn::Type, name: &str) -> Option<&'t syn::Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident.unraw() == name)?;
    let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments
        .args
        .iter()
        .find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

/// The `T` of `&T`, `&mut T` or `Mut<T>`, also in an `Option`, and whether it can be written.
pub fn referent(ty: &syn::Type) -> Option<(&syn::Type, bool)> {
    let ty = argument_of(ty, "Option").unwrap_or(ty);
    match unwrapped(ty) {
        syn::Type::Reference(reference) => Some((&reference.elem, reference.mutability.is_some())),
        other => argument_of(other, "Mut").map(|component| (component, true)),
    }
}
