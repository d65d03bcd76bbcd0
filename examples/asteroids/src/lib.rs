//! How many spheres fit in a frame under each way of writing a game.
//!
//! [`physics`] states the two problems, and [`models`] solves them once per design. The rest shows
//! and times the models.

#![deny(unsafe_code)]

mod cli;
pub mod game;
mod headless;
pub mod measure;
pub mod models;
pub mod physics;
mod text;
pub mod view;

pub use cli::{Command, Setup};

use std::error::Error;
use std::io::Write;

/// Carries out a command, and prints its results to `out`.
///
/// # Errors
/// No window can be opened, or a file or `out` cannot be written.
pub fn run(command: &Command, out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    match command {
        Command::Play(setup) => view::window::play(game::Game::new(*setup)),
        Command::Headless { setup, frames, png } => headless::simulate(*setup, *frames, png.as_deref(), out),
        Command::Compare { problems, limits, chart } => headless::compare(problems, *limits, chart, out),
        Command::Targets { law, rounds } => headless::targets(*law, *rounds, out),
    }
}
