//! The models, the game, the pictures, the measurements and the command line.

mod command_line;
mod game;
mod measure;
mod models;
mod pictures;
