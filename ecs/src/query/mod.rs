//! Queries: which entities match, what each yields, and the loop that hands that out.
//!
//! A [`Matcher`] finds entities 64 at a time, and [`Spans`] lists them for every kind of loop. [`QueryData`] turns a
//! span into references. The right to do so is a value: a [`Query`], or the [`Loop`] of a per-entity system.

mod adapters;
mod api;
mod components;
mod covering;
mod data;
mod derived;
mod fetch;
mod filter;
mod handle;
mod ids;
mod iter;
mod matcher;
mod matches;
mod par_loop;
mod parallel;
mod runner;
mod several;
mod shapes;
mod span_runner;
#[cfg(feature = "parallel")]
mod splitter;

pub use adapters::{EntityChunk, Present};
pub use components::Copied;
pub(crate) use covering::Shortcuts;
use data::written_columns;
pub use data::{At, QueryData, ReadOnlyData};
pub use derived::{Composed, Fills, Pick, Writes};
pub(crate) use fetch::wrong_slot;
pub use fetch::{DataIn, Fetch, HasData, HasFilter, HasQuery};
pub use filter::{Added, Changed, Disabled, IncludeDisabled, Or, QueryFilter, Stateless, With, Without};
pub use handle::Query;
pub use iter::{Chunks, QueryIter};
use matcher::{Absent, AnyOf, Descent, Matcher, Optional};
use matches::{Matches, MatchesOf, Spans, Window};
pub(crate) use par_loop::Task;
pub(crate) use runner::{Body, Loop, TILE, TiledLoop};
pub use shapes::Shapes;
pub(crate) use span_runner::Style;
