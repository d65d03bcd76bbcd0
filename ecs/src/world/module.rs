//! How a `world!` learns what a `module!` in another crate lists.
//!
//! A module's macro tells the world how long its lists are. The types are then named through
//! `<__Any as TheModule>::__List`, so that neither their paths nor their visibility matter.
//!
//! `__Any` is a stand-in world that lists everything. Each `world!` declares its own, because the
//! compiler's check for overlapping impls only resolves a projection that names a local type.

use super::{Catalog, EventInfo, RelationInfo, ResourceInfo};
use crate::storage::ComponentInfo;

/// Entry `N` of list `LIST` of a module.
///
/// # Safety
/// Only `module!` implements this. The type is the one that [`Module`] describes at that position.
pub unsafe trait Nth<const LIST: usize, const N: usize, Any> {
    /// The listed type.
    type Type;
}

/// The descriptions of a module's own entries, for a world that includes it.
///
/// # Safety
/// Only `module!` implements this. The descriptions are made for `W`, from the types of [`Nth`].
pub unsafe trait Module<W> {
    /// Its components.
    const COMPONENTS: &'static [ComponentInfo];
    /// Its resources.
    const RESOURCES: &'static [ResourceInfo];
    /// Its events.
    const EVENTS: &'static [EventInfo];
    /// Its relations.
    const RELATIONS: &'static [RelationInfo];
}

/// What all stand-in worlds share.
pub enum AnyWorld {}

impl AnyWorld {
    /// Their catalog, which nothing reads.
    pub const CATALOG: &Catalog = &Catalog {
        name: "",
        key: 0,
        components: &[],
        resources: &[],
        events: &[],
        relations: &[],
        groups: &[],
        sectors: &[],
    };
}
