//! Systems: their parameters, accesses and state.

mod access;
mod buffer;
mod commands;
mod conditions;
mod edge_loop;
mod entity_loop;
mod history;
mod info;
mod leavers;
mod param;
mod state;
mod streams;
mod values;

pub(crate) use access::Use;
pub use access::{Access, Kind};
pub(crate) use buffer::CommandBuffer;
pub use buffer::SkippedCommand;
pub use commands::{Commands, Spawner};
pub use conditions::{event_pending, every, resource_changed};
pub use edge_loop::EdgeData;
pub use history::History;
pub(crate) use info::Entry;
pub use info::{Label, SystemInfo};
pub use param::{HasParam, Param, Repeatable, Shareable};
pub(crate) use state::{Fetch, Frame, ScheduleState, Slot};
pub use values::{Ctx, Local, Res, ResMut};
