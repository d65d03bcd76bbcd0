//! The path by which generated code reaches the `ecs` crate.

mod imports;
mod manifest;

use crate::util::COMPILER_ARGUMENTS;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

/// Takes the `; $crate` that a function-like macro of `ecs` puts after its input.
pub fn split(input: TokenStream) -> (TokenStream, TokenStream) {
    let tokens: Vec<_> = input.clone().into_iter().collect();
    match &tokens[..] {
        [rest @ .., TokenTree::Punct(_), TokenTree::Ident(root)] if root == "$crate" => {
            let mut root = root.clone();
            root.set_span(root.span().located_at(Span::call_site()));
            (quote!(#root), rest.iter().cloned().collect())
        }
        _ => (ecs(), input),
    }
}

/// For a derive or an attribute, which has no `$crate`: `::ecs`, or the name that the package's
/// manifest gives it. A crate that does not depend on it directly gets `__ecs`, from the module that
/// the macro was imported from or else from the prelude.
pub fn ecs() -> TokenStream {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR")
        .and_then(|folder| std::fs::read_to_string(std::path::Path::new(&folder).join("Cargo.toml")).ok());
    let name = manifest.map_or_else(|| Some("ecs".into()), |manifest| manifest::dependency_name(&manifest, is_linked));
    if let Some(name) = name {
        let name = Ident::new(&name, Span::call_site());
        return quote!(::#name);
    }
    let site = proc_macro::Span::call_site();
    let source = site.local_file().and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    let module = site.source_text().and_then(|called| imports::home(&called, &source, site.line()));
    module.and_then(|module| format!("{module}::__ecs").parse().ok()).unwrap_or_else(|| quote!(__ecs))
}

/// Whether this build has the dependency, which may be optional or for tests only. An editor's macro
/// server is told of none, and so trusts the manifest.
fn is_linked(name: &str) -> bool {
    let linked = COMPILER_ARGUMENTS.windows(2).filter_map(|pair| match &pair[0][..] {
        "--extern" => Some(&pair[1][..]),
        _ => pair[1].strip_prefix("--extern="),
    });
    // Each is `name=path`, after any options and a colon.
    let mut names = linked.filter_map(|entry| entry.split('=').next()?.rsplit(':').next()).peekable();
    names.peek().is_none() || names.any(|linked| linked == name)
}
