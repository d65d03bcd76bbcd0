//! The world: its state, its methods, and what `world!` says about it.

mod api;
mod batch;
mod bundle;
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod catalog;
mod declared;
mod edges;
mod group;
mod hook;
mod insertion;
mod members;
mod module;
pub(crate) mod origin;
mod removal;
mod report;
mod sector;
#[cfg(feature = "std")]
mod sender;
mod snapshot;
mod store;
mod transient;
mod visit;

pub use api::World;
pub(crate) use bundle::BundleInfo;
pub use bundle::{Bundle, Formed, Parts, Several, Single, Sink};
pub use catalog::{Catalog, ComponentOptions, DefaultResource, EventInfo, LayoutInfo, Listable, Placed};
pub use catalog::{RelationInfo, Requirement, ResourceInfo, place};
pub use declared::{Context, Declared, Has, HasEvent, HasExternal, HasGroup, HasRelation, HasResource, HasSector};
pub use declared::{Is, Plans, Runs, Whole};
pub use group::{Group, GroupMut};
pub use hook::Hook;
pub use members::Members;
pub use module::{Module, Nth, confirm};
pub use origin::Origin;
pub use report::{ComponentMemory, MemoryReport};
pub use sector::{Pinned, Sector, SectorMut};
#[cfg(feature = "std")]
pub use sender::{CommandSender, SharedWorld};
pub use snapshot::{Rollback, Snapshot};
pub use store::Store;
pub(crate) use store::{Core, ResourceCell, StreamId};
pub use transient::Transient;
pub(crate) use visit::{Lends, LocalSlot, NeedsContext, NeedsLocal, Visitor};
pub use visit::{Lent, ListedComponent, ListedEvent, ListedRelation, ListedResource, Locals, Visit};
