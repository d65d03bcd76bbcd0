//! When threads pay, and how work gets to them. The clock decides only who runs something, never a result.

mod cost_model;
mod pool;
mod sharing;

pub(crate) use cost_model::Pace;
pub(crate) use pool::{HAS_CLOCK, Scope, lock, scope};
pub(crate) use sharing::{LoopHistory, Splittable};
