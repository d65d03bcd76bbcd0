//! Schedules: the planner that runs in constant evaluation, its messages, and the executor.

// A `Message` is large, and only ever passed around at compile time.
#![allow(clippy::result_large_err)]

mod boundary;
mod declared;
mod executor;
mod fusion;
mod graph;
mod observers;
#[cfg(feature = "parallel")]
mod overlap;
mod plan;
mod planner;
mod print;
mod rules;
mod set;
mod setup;
mod shape;

pub use declared::{Context, Fused, Node, Plans, Runs, Schedule, Scheduled};
pub(crate) use executor::run;
pub use observers::{NeverLent, ObserverTable, count_observers};
use plan::Step;
pub use plan::{Plan, Planned};
pub use planner::plan;
pub use print::SchedulePlan;
pub use shape::{Shape, Size, Stage};
