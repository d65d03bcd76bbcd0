//! Entity indices by value.

#![forbid(unsafe_code)]

mod directory;
mod holders;
mod table;

pub use directory::{Hashable, Sortable};
pub(crate) use table::IndexTable;
