//! The path by which generated code reaches the `ecs` crate.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// `::ecs`, or the name that the package's manifest gives it. A package that does not depend on it
/// directly gets `__ecs`, which the prelude brings into scope.
pub fn ecs() -> TokenStream {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR")
        .and_then(|folder| std::fs::read_to_string(std::path::Path::new(&folder).join("Cargo.toml")).ok());
    match manifest.map_or(Some("ecs".into()), |manifest| dependency_name(&manifest)) {
        Some(name) => {
            let name = Ident::new(&name, Span::call_site());
            quote!(::#name)
        }
        None => quote!(__ecs),
    }
}

/// A TOML parser would double the time of a clean build, and a miss here still compiles through the
/// prelude, so this only looks at the lines.
fn dependency_name(manifest: &str) -> Option<String> {
    let mut table = String::new();
    for line in manifest.lines() {
        let line: String =
            line.split('#').next()?.chars().filter(|c| !c.is_whitespace() && !"\"'\u{feff}".contains(*c)).collect();
        if let Some(header) = line.strip_prefix('[') {
            table = header.trim_end_matches(']').to_owned();
        }
        // The whole dotted key and its value, from the name of the dependency on.
        let entry = if line.starts_with('[') { format!("{table}=") } else { format!("{table}.{line}") };
        if entry == "package.name=ecs" {
            return Some("ecs".into());
        }
        let Some((_, entry)) = entry.split_once("dependencies.").filter(|_| !table.starts_with("workspace")) else {
            continue;
        };
        let mut words = entry.split(['.', ',', '{', '}']).map(|word| word.trim_end_matches('='));
        let name = words.next()?.split('=').next()?;
        let is_identifier =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        if is_identifier && (name == "ecs" || words.any(|word| word == "package=ecs")) {
            return Some(name.replace('-', "_"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::dependency_name;

    #[test]
    fn finds_the_name_in_each_spelling_of_a_dependency() {
        for (manifest, name) in [
            ("[dependencies]\necs = \"0.1\"", Some("ecs")),
            ("[dev-dependencies]\r\necs.workspace = true\r\n", Some("ecs")),
            ("[dependencies.ecs]\npath = \"x\"", Some("ecs")),
            ("[target.'cfg(unix)'.dependencies]\n\"ecs\" = { version = \"1\" }", Some("ecs")),
            ("[dependencies]\nmy-ecs = { path = \"../ecs\", package = \"ecs\" }", Some("my_ecs")),
            ("[dependencies.sim]\nversion = \"1\"\npackage = 'ecs' # renamed", Some("sim")),
            ("[package]\nname = \"ecs\"", Some("ecs")),
            ("[dependencies]\necs-macros = \"1\"\n# ecs = \"1\"\nengine = { path = \"ecs\" }", None),
            ("[workspace.dependencies]\necs = \"1\"\n[features]\necs = []", None),
        ] {
            assert_eq!(dependency_name(manifest).as_deref(), name, "{manifest}");
        }
    }
}
