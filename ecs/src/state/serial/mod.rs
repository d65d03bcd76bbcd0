//! Checksums, diffs, saves and deltas. All of them read values through serde, and name things by
//! their stable names, so that the order of a world's lists never shows.

mod bounds;
mod budget;
mod canonical;
mod checksum;
mod delta;
mod diff;
mod digest;
mod document;
mod edges;
mod error;
mod impls;
#[cfg(feature = "inspect")]
pub(crate) mod loose;
mod names;
mod order;
mod packed;
mod pool;
mod record;
mod save;
mod scan;
mod source;
mod table;
mod unique;
mod value;

pub(crate) use checksum::checksum;
pub use delta::{Delta, DeltaReader, Replicate};
pub(crate) use delta::{apply, gather};
pub(crate) use diff::diff;
pub use diff::{Difference, StatePart};
pub(crate) use document::refuse_unknown;
pub use error::LoadError;
pub use order::{ordered, unordered};
pub(crate) use save::load;
pub use save::{Persist, Save};
pub use scan::Checksum;
