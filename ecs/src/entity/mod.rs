//! Entity ids, and which of them are alive.

#![forbid(unsafe_code)]

mod allocator;
mod chain;
mod chosen;
mod error;
mod id;
mod registry;
mod vacant;

pub(crate) use allocator::Allocator;
#[cfg(feature = "serde")]
pub(crate) use allocator::{Block, MAX_BLOCKS};
pub use chain::ObserverNames;
pub(crate) use chosen::Partition;
pub use error::Error;
pub use id::Entity;
pub use registry::Entities;
#[cfg(feature = "serde")]
pub(crate) use registry::RETIRED;
pub(crate) use vacant::VacantBlocks;
