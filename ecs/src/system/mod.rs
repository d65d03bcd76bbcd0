//! Systems: their parameters, what each of those touches, and the entry point that the executor calls.

mod commands;
mod conditions;
mod edge_loop;
mod entity_loop;
mod entry;
mod fetch;
mod fused;
mod history;
mod index;
mod info;
mod on;
mod param;
mod streams;
mod values;

pub use commands::{Commands, Spawner};
pub use conditions::{event_pending, every, resource_changed};
pub use edge_loop::EdgeData;
pub(crate) use entry::{Entry, Position, Turn, finish};
pub use fetch::HasParam;
pub(crate) use fused::{Tiles, run_tiles};
pub use history::History;
pub use index::{Index, hashed_index, ordered_index};
pub(crate) use info::Tiling;
pub use info::{Is, Label, SystemInfo, Whole};
pub(crate) use on::{ColumnEvent, is_of_column};
pub use on::{On, OnColumn, Removing};
pub use param::{Param, Repeatable, Shareable};
pub use values::{Ctx, Local};
