//! A tower defence. All of the game is in `game`; the other modules connect it to a terminal, scripts and files.

#![forbid(unsafe_code)]

mod canvas;
mod files;
mod game;
mod script;
mod session;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use session::Session;

/// A tower defence in the terminal.
#[derive(Parser)]
#[command(name = "towers")]
struct Options {
    /// Play this script, without a terminal, and print the final checksum
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Where to save, and to resume from [default: towers-save.json; for a script, a temporary file]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The number of threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
}

/// Runs the program with the arguments of the process.
pub fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    if let Some(threads) = options.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match (options.script, options.save) {
        (None, save) => terminal::play(Session::new(save.unwrap_or_else(|| "towers-save.json".into()))),
        (Some(script), Some(save)) => script::play(&script, Session::new(save)),
        // Trying a script must not overwrite the player's own game.
        (Some(script), None) => {
            let folder = tempfile::tempdir().context("cannot make a folder for the script's saves")?;
            script::play(&script, Session::new(folder.path().join("save.json")))
        }
    }
}
