//! Finds the module that a macro was imported from, in the text of the file that calls it.

/// One path of a `use`.
struct Import {
    module: String,
    /// The name that it gets, or `*`.
    name: String,
    line: usize,
}

/// The module of the macro that is `called` so on `line`, if it should have an `__ecs`. A glob may
/// bring in the prelude, which is the surer way.
pub fn home(called: &str, source: &str, line: usize) -> Option<String> {
    let called = called.trim_start_matches(['#', '[']).split(['(', ']']).next()?.trim();
    let imports = imports(source);
    let module = match called.rsplit_once("::") {
        Some((module, _)) => module.trim(),
        None => {
            let named = imports.iter().filter(|import| import.name == called);
            &named.min_by_key(|import| (import.line > line, import.line.abs_diff(line)))?.module
        }
    };
    let first = |path: &str| path.trim_start_matches(':').split("::").next().map(str::to_owned);
    let is_crate = module.rsplit("::").next() == Some("ecs");
    let mut globs = imports.iter().filter(|import| import.name == "*");
    let may_have_prelude = globs.any(|glob| !is_crate || first(&glob.module) == first(module));
    let is_path = !module.is_empty() && module.chars().all(|c| c.is_alphanumeric() || "_:#".contains(c));
    (is_path && !may_have_prelude).then(|| module.to_owned())
}

fn imports(source: &str) -> Vec<Import> {
    let lines: Vec<_> = source.lines().map(|line| line.split("//").next().unwrap_or_default()).collect();
    let (code, mut imports) = (lines.join("\n"), Vec::new());
    for (at, _) in code.match_indices("use") {
        if code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            || !code[at + 3..].starts_with(char::is_whitespace)
        {
            continue;
        }
        let line = code[..at].matches('\n').count() + 1;
        let tree = code[at + 3..].split_inclusive(';').next().unwrap_or_default();
        let mut open = Vec::new();
        for piece in tree.split_inclusive(['{', '}', ',', ';']) {
            let words: Vec<_> = piece.trim_end_matches(['{', '}', ',', ';']).split_whitespace().collect();
            if piece.ends_with('{') {
                open.push(words.concat());
                continue;
            }
            let (path, alias) = match &words[..] {
                [path @ .., "as", alias] => (path, Some(*alias)),
                path => (path, None),
            };
            if let Some((module, name)) = (open.concat() + &path.concat()).rsplit_once("::") {
                imports.push(Import { module: module.into(), name: alias.unwrap_or(name).into(), line });
            }
            if piece.ends_with('}') {
                open.pop();
            }
        }
    }
    imports
}

#[cfg(test)]
mod tests {
    use super::home;

    #[test]
    fn follows_the_import_or_the_path_of_a_macro() {
        for (called, source, module) in [
            ("Component", "use engine::ecs::{Component, world};", Some("engine::ecs")),
            ("#[sys(parallel)]", "use engine::{a::{b}, prelude::{\n system as sys, }};", Some("engine::prelude")),
            ("#[::engine::ecs::system]", "", Some("::engine::ecs")),
            ("Bundle", "// use old::Bundle;\nuse engine::ecs::Bundle; use rayon::prelude::*;", Some("engine::ecs")),
            ("Component", "use engine::prelude::*;", None),
            ("Component", "use engine::ecs::Component; use engine::prelude::*;", None),
            ("Component", "use engine::Component; use super::*;", None),
            ("$crate::Component", "", None),
        ] {
            assert_eq!(home(called, source, 9).as_deref(), module, "{called} in {source}");
        }
    }
}
