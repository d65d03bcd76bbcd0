//! Compiles single files against `ecs`, and reads their errors.

use serde_json::Value;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How far a file is compiled.
pub enum Depth {
    /// As by `cargo check`.
    Check,
    /// As by `cargo build`.
    Build,
}

pub struct CompileError {
    /// The message and its notes, without the quoted source.
    pub words: String,
    /// All that the compiler prints.
    pub rendered: String,
}

pub struct Compiler {
    externs: Vec<String>,
    dependencies: PathBuf,
}

/// The compiler to try in place of the one that built these tests.
pub fn other() -> Option<OsString> {
    std::env::var_os("ECS_UI_RUSTC")
}

/// Where output goes. Each compiler has a folder, so that neither undoes the other's work.
pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(if other().is_some() { "other-compiler" } else { "own-compiler" })
}

fn rustc() -> Command {
    Command::new(other().or(std::env::var_os("RUSTC")).unwrap_or("rustc".into()))
}

pub fn version() -> String {
    String::from_utf8(rustc().arg("--version").output().unwrap().stdout).unwrap()
}

/// Whether the compiler can quote the standard library, which the `rust-src` component decides.
pub fn has_library_source() -> bool {
    let sysroot = String::from_utf8(rustc().arg("--print=sysroot").output().unwrap().stdout).unwrap();
    Path::new(sysroot.trim()).join("lib/rustlib/src/rust/library").exists()
}

fn messages(output: &[u8]) -> impl Iterator<Item = Value> {
    output.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}

fn words(diagnostic: &Value) -> String {
    let notes = diagnostic["children"].as_array().unwrap().iter().map(words);
    notes.fold(diagnostic["message"].as_str().unwrap().to_owned(), |text, note| text + "\n" + &note)
}

impl Compiler {
    /// Builds `ecs`, and the crates that the manual's programs use beside it.
    pub fn new() -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--offline", "--package=ecs-tests", "--lib", "--message-format=json"]);
        if let Some(rustc) = other() {
            cargo.env("RUSTC", rustc).arg("--target-dir").arg(scratch().join("target"));
        }
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let artifact = |name: &str| {
            let is_named =
                |message: &Value| message["reason"] == "compiler-artifact" && message["target"]["name"] == name;
            PathBuf::from(messages(&output.stdout).find(is_named).unwrap()["filenames"][0].as_str().unwrap())
        };
        let externs =
            ["ecs", "serde", "serde_json"].map(|name| format!("--extern={name}={}", artifact(name).display()));
        Self { externs: externs.into(), dependencies: artifact("ecs_macros").parent().unwrap().to_owned() }
    }

    /// The errors of a file, of which there are some exactly if the compiler refuses it.
    pub fn errors(&self, file: &Path, depth: Depth) -> Vec<CompileError> {
        let output = rustc()
            .args(["--edition=2024", "--error-format=json", "--cap-lints=allow"])
            .arg(match depth {
                Depth::Check => "--emit=metadata",
                Depth::Build => "--emit=obj",
            })
            .args(&self.externs)
            .arg(format!("-Ldependency={}", self.dependencies.display()))
            .arg("--out-dir")
            .arg(scratch().join(file.with_extension("")))
            .arg(file)
            .output()
            .unwrap();
        let errors = messages(&output.stderr).filter(|message| message["level"] == "error");
        let errors: Vec<_> = errors
            .map(|error| CompileError {
                words: words(&error),
                rendered: error["rendered"].as_str().unwrap().to_owned(),
            })
            .filter(|error| !error.words.starts_with("aborting due to"))
            .collect();
        // A compiler that crashed or was killed has another status, and has proved nothing.
        let (status, printed) = (output.status.code(), String::from_utf8_lossy(&output.stderr));
        assert_eq!(status, Some((!errors.is_empty()).into()), "{}: {printed}", file.display());
        errors
    }
}
