//! Schedules: the planner that runs in constant evaluation, its messages, and the executor.

// A `Message` is large, and only ever passed around at compile time.
#![allow(clippy::result_large_err)]

mod boundary;
mod executor;
mod graph;
mod message;
#[cfg(feature = "parallel")]
mod overlap;
mod plan;
mod planner;
mod print;
mod rules;
mod set;
mod shape;

pub(crate) use executor::run;
pub use message::Message;
#[cfg(feature = "parallel")]
pub(crate) use overlap::Pace;
pub(crate) use plan::Step;
pub use plan::{Plan, Planned};
pub use planner::plan;
pub use print::SchedulePlan;
pub(crate) use rules::check_query;
pub(crate) use set::repeat;
pub use shape::{Node, Schedule, Shape, Size, Stage};
