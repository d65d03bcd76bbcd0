//! Mistakes that must not compile. Each case in `ui/` starts with `// error:` and a phrase of its message.
//!
//! After a change to a message, `TRYBUILD=overwrite cargo test -p ecs-tests --test ui` renews the snapshots.
//! `ECS_UI_RUSTC` names another compiler to try the cases on.

mod compiler;

use compiler::{CompileError, Compiler, Depth};
use rayon::prelude::*;
use std::fs;
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The compiler that wrote the snapshots. Others word, lay out and repeat their messages differently.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.0 ";

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

static ERRORS: LazyLock<Vec<(PathBuf, Vec<CompileError>)>> = LazyLock::new(|| {
    cases().into_par_iter().map(|case| (case.clone(), COMPILER.errors(&case, depth(&case)))).collect()
});

fn is_snapshot_compiler() -> bool {
    compiler::other().is_none() && compiler::version().starts_with(SNAPSHOT_COMPILER)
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

/// The start of a message, without its words: its code, and the file and line that it points at.
fn outline(message: &str) -> Option<(&str, &str)> {
    let code = message.split_once(':')?.0;
    let place = message.lines().find_map(|line| line.trim_start().strip_prefix("--> "))?;
    Some((code, place.rsplit_once(':')?.0))
}

/// Where the words cannot be compared, the error must still have the snapshot's code and line.
#[test]
fn messages_match_their_snapshots() {
    let (is_exact, quotes_library) = (is_snapshot_compiler(), compiler::has_library_source());
    let (mut exact, mut faults) = (Vec::new(), String::new());
    for (case, errors) in ERRORS.iter().filter(|(case, _)| matches!(depth(case), Depth::Check)) {
        let snapshot = fs::read_to_string(case.with_extension("stderr")).unwrap_or_default();
        if is_exact && !(quotes_library && snapshot.contains("$RUST")) {
            exact.push(case);
            continue;
        }
        let expected = outline(&snapshot);
        if expected.is_none() || !errors.iter().any(|error| outline(&error.rendered) == expected) {
            faults += &format!("{} must give {expected:?}, and gave:\n", case.display());
            faults.extend(errors.iter().map(|error| error.rendered.as_str()));
        }
    }
    assert!(faults.is_empty(), "{faults}");
    if is_exact {
        let snapshots = trybuild::TestCases::new();
        exact.into_iter().for_each(|case| snapshots.compile_fail(case));
    } else {
        // Straight to the stream, since the test runner hides what a passing test prints.
        let version = compiler::version();
        writeln!(stderr(), "note: only codes and lines were compared with the snapshots, on {}", version.trim())
            .unwrap();
    }
}

/// The programs on a page that are fenced with this tag.
fn programs<'a>(page: &'a str, tag: &str) -> Vec<&'a str> {
    page.split(&format!("```{tag}\n")).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

/// Compiles a program as rustdoc does, which adds a `main` if it has none.
fn errors_of_program(name: &str, program: &str, depth: Depth) -> Vec<CompileError> {
    let file = compiler::scratch().join(name).with_extension("rs");
    let source = if program.contains("fn main") { program.to_owned() } else { format!("fn main() {{\n{program}}}") };
    fs::create_dir_all(compiler::scratch()).unwrap();
    fs::write(&file, source).unwrap();
    COMPILER.errors(&file, depth)
}

#[test]
fn a_program_without_a_mistake_gives_no_error() {
    let program = programs(include_str!("../../../README.md"), "rust")[0];
    for depth in [Depth::Check, Depth::Build] {
        assert_eq!(errors_of_program("readme", program, depth).first().map(|error| &error.rendered), None);
    }
}

/// Rustdoc is content with any error, such as a typing mistake.
#[test]
fn the_manuals_wrong_programs_fail_with_a_message_that_it_quotes() {
    let files = fs::read_dir("../docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let manual: String = pages.map(|path| fs::read_to_string(path).unwrap()).collect();
    let prose = manual.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_quoted = |error: &CompileError| {
        let words = error.words.trim_start_matches("evaluation panicked: ").lines().next().unwrap().split(' ');
        prose.contains(&words.take(7).collect::<Vec<_>>().join(" "))
    };
    let programs = programs(&manual, "rust,compile_fail");
    assert!(!programs.is_empty());
    for program in programs {
        let errors = errors_of_program("manual", program, Depth::Build);
        let printed: String = errors.iter().map(|error| error.rendered.as_str()).collect();
        assert!(errors.first().is_some_and(is_quoted), "the manual must quote how this fails:\n{program}\n{printed}");
    }
}

#[test]
fn the_manual_quotes_real_messages() {
    let tables = include_str!("../../../docs/errors.md").split("| Mistake | Message | Mend |").skip(1);
    let rows = tables.flat_map(|table| table.lines().skip(2).take_while(|line| line.starts_with('|')));
    let quotes: Vec<_> = rows.map(|row| row.split(" | ").nth(1).unwrap()).collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        let is_real = ERRORS.iter().flat_map(|(_, errors)| errors).any(|error| error.words.contains(quote));
        assert!(is_real, "no case in `ui/` says: {quote}");
    }
}
