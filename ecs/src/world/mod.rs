//! What users call: the methods of every world, and the handles that those return.

#![forbid(unsafe_code)]

mod api;
mod cloning;
mod deferred;
mod group;
mod hierarchy;
#[cfg(feature = "inspect")]
pub mod inspect;
mod opaque;
mod report;
mod sector;
#[cfg(feature = "std")]
mod sender;

pub use api::World;
pub use cloning::{CloneEntities, EntityData};
pub use deferred::WorldMut;
pub use group::{Group, GroupMut};
pub use hierarchy::{ChildOf, Hierarchy};
pub use report::{ComponentMemory, MemoryReport};
pub use sector::{Pinned, Sector, SectorMut};
#[cfg(feature = "std")]
pub use sender::{CommandSender, SharedWorld};
