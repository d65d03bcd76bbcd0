//! Mistakes that must not compile. Each case in `ui/` starts with `// error:` and a phrase of its message.
//!
//! After a change to a message, `TRYBUILD=overwrite cargo test -p ecs-tests --test ui` renews the snapshots.

mod compiler;

use compiler::{CompileError, Compiler, Depth};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The compiler that wrote the snapshots. Others word, lay out and repeat their messages differently.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.0 ";

static ERRORS: LazyLock<Vec<(PathBuf, Vec<CompileError>)>> = LazyLock::new(|| {
    let compiler = Compiler::new();
    cases().into_par_iter().map(|case| (case.clone(), compiler.errors(&case, depth(&case)))).collect()
});

fn is_snapshot_compiler() -> bool {
    compiler::version().starts_with(SNAPSHOT_COMPILER)
}

fn cases() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries("ui".into()).filter(|path| path.is_dir()).flat_map(entries);
    let mut cases: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect();
    cases.sort();
    assert!(!cases.is_empty());
    cases
}

/// The cases in `ui/build` pass `cargo check`, and have no snapshots.
fn depth(case: &Path) -> Depth {
    if case.starts_with("ui/build") { Depth::Build } else { Depth::Check }
}

#[test]
fn each_mistake_gives_one_error_with_its_key_phrase() {
    let (may_repeat, mut faults) = (!is_snapshot_compiler(), String::new());
    for (case, errors) in &*ERRORS {
        let source = fs::read_to_string(case).unwrap();
        let phrase = source.lines().next().and_then(|line| line.strip_prefix("// error: ")).expect("a key phrase");
        if !(errors.iter().any(|error| error.words.contains(phrase)) && (errors.len() == 1 || may_repeat)) {
            faults += &format!("{} must give one error with {phrase:?}, and gave {}:\n", case.display(), errors.len());
            faults.extend(errors.iter().map(|error| error.rendered.as_str()));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn messages_match_their_snapshots() {
    if !is_snapshot_compiler() {
        return eprintln!("skipped: the snapshots are those of {SNAPSHOT_COMPILER}");
    }
    let (snapshots, quotes_library) = (trybuild::TestCases::new(), compiler::has_library_source());
    for case in cases().iter().filter(|case| matches!(depth(case), Depth::Check)) {
        let snapshot = fs::read_to_string(case.with_extension("stderr")).unwrap_or_default();
        if !(quotes_library && snapshot.contains("$RUST")) {
            snapshots.compile_fail(case);
        }
    }
}

#[test]
fn the_manual_quotes_real_messages() {
    if !is_snapshot_compiler() {
        return eprintln!("skipped: the manual quotes {SNAPSHOT_COMPILER}");
    }
    let tables = include_str!("../../../docs/errors.md").split("| Mistake | Message | Mend |").skip(1);
    let rows = tables.flat_map(|table| table.lines().skip(2).take_while(|line| line.starts_with('|')));
    let quotes: Vec<_> = rows.map(|row| row.split(" | ").nth(1).unwrap()).collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        let is_real = ERRORS.iter().flat_map(|(_, errors)| errors).any(|error| error.words.contains(quote));
        assert!(is_real, "no case in `ui/` says: {quote}");
    }
}
