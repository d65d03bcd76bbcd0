//! Runs cases, and proves by their checksums that all libraries do the same work.
//!
//! A case is one library's way of doing one workload. A library declares its cases on a [`Suite`].

mod memory;
mod options;
mod run;
mod suite;
mod tags;
mod timing;

pub use memory::keep_heap_warm;
pub use options::Options;
pub use run::{check, count_memory, time};
pub use suite::{CHECKED_OPS, Case, Library, Measurement, Suite};
pub use tags::*;
