//! Spheres in a cube, simulated under five design models. See `README.md` beside this file, or `--help`.

use ecs_asteroids::{Command, run};
use std::process::ExitCode;

fn main() -> ExitCode {
    let command = Command::parse(std::env::args_os()).unwrap_or_else(|error| error.exit());
    match run(&command, &mut std::io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
