//! A whole world as data: snapshots, and with serde also checksums, diffs, saves and deltas.

#![forbid(unsafe_code)]

#[cfg(feature = "serde")]
pub(crate) mod serial;
mod snapshot;
mod transient;

pub use snapshot::{Rollback, Snapshot};
pub use transient::Transient;
