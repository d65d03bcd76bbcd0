//! A small real-time strategy game that runs in lockstep. The README beside it is the tour.

#![forbid(unsafe_code)]

pub mod bench;
pub mod cli;
pub mod draw;
pub mod net;
mod options;
mod screen;
pub mod sim;

/// A failure, whose message is written for the person at the terminal.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// A value or an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
