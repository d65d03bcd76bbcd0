//! Timing the models against each other. Only [`Simulation::step`](crate::models::Simulation::step) is timed.

pub mod capacity;
pub mod chart;
pub mod targets;

/// Every measurement uses the spheres of this seed, which is also the default of `--seed`.
pub(crate) const SEED: u64 = 1;
