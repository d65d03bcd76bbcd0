//! The constant description of a column.

#![forbid(unsafe_code)]

use super::{Component, Inertia, Origin, Tracking, ValueType};
use crate::base::blocks::SMALL;

/// Where the values of a component live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In blocks of 64, by entity index.
    Blocks,
    /// Packed in this group's rows for its entities, and in blocks for all others.
    Group(u32),
    /// In the records of a sector.
    Sector {
        /// Which sector.
        id: u32,
        /// Bytes from the start of a record.
        offset: u32,
        /// Bytes from one record to the next.
        stride: u32,
    },
}

/// A component as one world lists it.
#[derive(Clone, Copy)]
pub struct ComponentInfo {
    pub(crate) name: &'static str,
    /// The key of its data in a save.
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) value: ValueType,
    pub(crate) place: Place,
    /// Whether its blocks have an array for each field.
    pub(crate) is_split: bool,
    pub(crate) tracking: Tracking,
    pub(crate) inertia: Inertia,
    /// Set for the two markers of a relation, which stand for edges and hold no data.
    pub(crate) marks_edges: bool,
    /// Whether a removal has a hook to run.
    pub(crate) has_remove_hook: bool,
    pub(crate) removal_limit: usize,
}

impl ComponentInfo {
    pub(crate) const fn new<T: Component>(name: &'static str, removal_limit: usize) -> Self {
        Self {
            name,
            stable_name: name,
            origin: Origin::WORLD,
            value: ValueType::of::<T>(),
            place: Place::Blocks,
            is_split: T::__SPLIT.is_some(),
            tracking: T::TRACKING,
            inertia: Inertia::Unknown,
            marks_edges: false,
            has_remove_hook: false,
            removal_limit,
        }
    }

    /// Whether a block of it may lack the memory for the slots that have no value.
    pub(crate) const fn may_be_thin(&self) -> bool {
        matches!(self.place, Place::Blocks) && !self.is_split && self.value.size() > SMALL
    }
}
