//! The cost of systems that a state keeps from running.

/// Setup: one entity, `mover(0)`, a state that is [`Phase::Menu`], and the systems of
/// [`TRIVIAL`](super::schedule::TRIVIAL) under one condition, that it is [`Phase::Playing`]. Op: run the schedule, on
/// one thread. Checksum: [`runs`] of three more runs: in the menu, playing, and back in the menu.
pub const IDLE_STAGE: &str = "idle_systems_100_one_condition";
/// As [`IDLE_STAGE`], where each system has that condition by itself.
pub const IDLE_SYSTEMS: &str = "idle_systems_100_own_conditions";

/// The state.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Nothing runs.
    #[default]
    Menu,
    /// Everything runs.
    Playing,
}

/// The checksum, from what [`count_runs`](super::schedule::count_runs) gives in each phase.
pub fn runs(in_menu: u64, playing: u64) -> u64 {
    1000 * in_menu + playing
}
