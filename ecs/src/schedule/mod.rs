//! Schedules: the planner that runs in constant evaluation, its messages, and the executor.

// A `Message` is large, and only ever passed around at compile time.
#![allow(clippy::result_large_err)]

mod boundary;
mod branches;
#[cfg(feature = "inspect")]
mod census;
mod declared;
mod executor;
mod fusion;
mod graph;
mod observers;
#[cfg(feature = "parallel")]
mod overlap;
mod plan;
mod planner;
pub(crate) mod print;
#[cfg(feature = "inspect")]
mod probing;
mod report;
mod rules;
mod set;
mod setup;
mod shape;
mod stages;
mod states;
pub mod units;

pub use declared::{Context, Fused, InState, Node, Plans, Runs, Schedule, Scheduled, StagesOf, Transition};
pub(crate) use executor::run;
pub use observers::{NeverLent, ObserverTable, count_observers};
use plan::Step;
pub use plan::{Plan, Planned};
pub use planner::{explain, plan};
pub use print::SchedulePlan;
pub use rules::check_transitions;
pub use shape::{Branch, Shape, Size, Test};
pub use stages::{Side, Stage, StageKind};
pub(crate) use states::request;
pub use states::{DespawnOnExit, HasState, Machine, NextState, Pattern, Request};
