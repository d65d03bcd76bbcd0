//! All the state of one world, and the calls that change which entities, components and edges exist.
//!
//! [`WorldState`] is the same for every world type, and checks the type behind each id that it is given.
//! [`Store<W>`](Store) is the state of a `W`. Its ids are constants, so it needs no checks.

mod access;
mod batch;
mod block_writer;
mod bundle;
mod catalog;
mod chosen;
mod commands;
mod conflicts;
mod declared;
mod disabled;
mod edges;
mod errors;
mod hook;
mod insertion;
mod lookup;
mod module;
mod namesakes;
mod observer;
mod reaction;
mod removal;
mod required;
mod resource;
mod slots;
mod state;
mod typed;
mod visit;

pub(crate) use access::Use;
pub use access::{Access, Kind};
pub(crate) use bundle::BundleInfo;
pub use bundle::{Bundle, Parts, Sink};
pub use catalog::{Catalog, ComponentEntry, DefaultResource, EventInfo, First, Listable, Placed};
pub use catalog::{RelationInfo, ResourceInfo};
pub(crate) use commands::{Command, CommandName};
pub use commands::{CommandBuffer, SkippedCommand};
pub(crate) use conflicts::{Clash, check_query, check_uses, clash, parts_tiles};
pub use declared::HasIndex;
pub use declared::{Declared, Has, HasEvent, HasExternal, HasGroup, HasRelation, HasResource, HasSector};
pub use disabled::DisabledMark;
pub(crate) use edges::Marker;
pub use errors::SystemError;
pub use hook::{Hook, Hooks};
pub use module::{Alias, Aliased, Module, Nth, confirm};
pub use observer::{Cause, Observers};
pub(crate) use observer::{Route, Trigger, Watcher};
pub(crate) use reaction::Reacting;
pub(crate) use required::Sequels;
pub use required::{Given, Requirement};
pub use resource::{Res, ResMut};
pub(crate) use resource::{ResourceCell, pointer_like};
pub(crate) use slots::{LocalSlot, ScheduleState, Slot};
pub(crate) use state::{StreamId, WorldState};
pub use typed::Store;
pub(crate) use visit::{Lends, NeedsContext, NeedsLocal, Visitor, visit};
pub use visit::{Lent, ListedComponent, ListedEvent, ListedRelation, ListedResource, Tour, Visit};
