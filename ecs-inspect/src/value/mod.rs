//! The game's values. Each is walked once through its `Serialize`, either to write it as JSON or to test it.

mod json;
mod test;
mod walk;

pub use json::{Json, Shown};
pub use test::{Operator, Test};
pub use walk::Sink;
