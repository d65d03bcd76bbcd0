//! The library of a package whose two crates share a name and a file.

pub mod game;
