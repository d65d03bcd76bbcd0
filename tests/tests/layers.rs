//! The order of the library's folders, and where its unsafe code may be. `docs/architecture.md` has the picture.

use std::fs;
use std::path::Path;

/// Each may use only those before it.
const LAYERS: [&str; 13] = [
    "base",
    "entity",
    "component",
    "change",
    "stream",
    "relation",
    "storage",
    "store",
    "query",
    "system",
    "schedule",
    "state",
    "world",
];

/// A source file's path within `ecs/src`, and its text without comments.
type Source = (String, String);

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ecs/src");
    let (mut folders, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
                continue;
            }
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter_map(|line| line.split("//").next()).collect();
            sources.push((path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"), code.join("\n")));
        }
    }
    sources
}

/// The paths in a file that do not lead to its own layer or an earlier one. Going through the crate's root counts too,
/// since that hides the layer.
fn against_the_order((path, code): &Source) -> Vec<String> {
    let Some((folder, within)) = path.split_once('/') else { return Vec::new() };
    let Some(rank) = LAYERS.iter().position(|&layer| layer == folder) else { return vec![format!("{path}: no layer")] };
    let targets = code.split("crate::").skip(1).filter_map(|rest| rest.split([':', ';', ' ', '\n']).next());
    let mut wrong: Vec<_> = targets.filter(|it| !LAYERS[..=rank].contains(it) && !it.ends_with('!')).collect();
    let to_root = "super::".repeat(within.split('/').count() + usize::from(!within.ends_with("mod.rs")));
    wrong.extend(code.contains(&to_root).then_some(&*to_root));
    wrong.into_iter().map(|target| format!("{path}: {target}")).collect()
}

fn has_unsafe((_, code): &Source) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "unsafe")
}

#[test]
fn no_layer_uses_a_later_one() {
    assert_eq!(sources().iter().flat_map(against_the_order).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_check_finds_each_way_up() {
    for (path, code, faults) in [
        ("query/iter.rs", "use crate::storage::Span; use crate::query::At; use super::At;", 0),
        ("query/iter.rs", "use crate::system::Param;", 1),
        ("query/iter.rs", "use crate::{Entity, World}; let _ = crate::World::len;", 2),
        ("query/iter.rs", "use super::super::world::World;", 1),
        ("query/mod.rs", "use super::world::World;", 1),
        ("helpers/mod.rs", "", 1),
    ] {
        assert_eq!(against_the_order(&(path.into(), code.into())).len(), faults, "{code}");
    }
}

#[test]
fn at_most_a_quarter_of_the_files_have_unsafe_code() {
    let sources = sources();
    let count = sources.iter().filter(|source| has_unsafe(source)).count();
    assert!((1..=sources.len() / 4).contains(&count), "{count} of {}", sources.len());
}

/// A module with unsafe code below it can only deny it, which the crate's root does.
#[test]
fn all_other_modules_forbid_unsafe_code() {
    let sources = sources();
    let covers = |(module, _): &Source, (path, _): &Source| {
        let folder = module.strip_suffix("mod.rs").or(module.strip_suffix("lib.rs"));
        path.starts_with(folder.unwrap_or(module))
    };
    for source in &sources {
        let needs_it = sources.iter().any(|other| has_unsafe(other) && covers(source, other));
        let forbids = sources.iter().any(|other| other.1.contains("#![forbid(unsafe_code)]") && covers(other, source));
        assert!(needs_it || forbids, "{} lacks `#![forbid(unsafe_code)]`", source.0);
    }
}
