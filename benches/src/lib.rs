//! Benchmarks of `ecs` beside other libraries.
//!
//! [`workload`] defines the work, and one module per library does it. [`harness`] measures those
//! cases and checks that they agree; [`report`] holds the results against [`targets`].

pub mod harness;
pub mod report;
pub mod targets;
pub mod workload;

#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "gecs")]
mod gecs;
#[cfg(feature = "hecs")]
mod hecs;
mod ours;
mod plain;
#[cfg(feature = "shipyard")]
mod shipyard;
#[cfg(feature = "sparsey")]
mod sparsey;

use harness::Library;

/// The name of this project's library in [`LIBRARIES`].
pub const OURS: &str = "ours";
/// The name of the hand-written limit in [`LIBRARIES`].
pub const PLAIN: &str = "plain";

/// Every library in this build. The first to run a workload sets the checksum for the others.
pub const LIBRARIES: &[Library] = &[
    Library { name: PLAIN, cases: plain::cases },
    Library { name: OURS, cases: ours::cases },
    #[cfg(feature = "bevy")]
    Library { name: "bevy", cases: bevy::cases },
    #[cfg(feature = "gecs")]
    Library { name: "gecs", cases: gecs::cases },
    #[cfg(feature = "hecs")]
    Library { name: "hecs", cases: hecs::cases },
    #[cfg(feature = "shipyard")]
    Library { name: "shipyard", cases: shipyard::cases },
    #[cfg(feature = "sparsey")]
    Library { name: "sparsey", cases: sparsey::cases },
];
