//! How a `world!` learns what a `module!` in another crate lists.
//!
//! A module's macro tells the world how long its lists are. The types are then named through
//! `<__Any as TheModule>::__List`, so that neither their paths nor their visibility matter.
//!
//! `__Any` is a stand-in world that lists everything. Each `world!` declares its own, because the
//! compiler's check for overlapping impls only resolves a projection that names a local type.

#![allow(unsafe_code)]

use super::{ComponentEntry, EventInfo, RelationInfo, ResourceInfo, Tour, Visit};
use crate::base::message::repeat;
use core::marker::PhantomData;

/// Entry `N` of list `LIST` of a module.
///
/// # Safety
/// Only `module!` implements this. The type is the one that [`Module`] describes at that position.
pub unsafe trait Nth<const LIST: usize, const N: usize, Any> {
    /// The listed type.
    type Type;
}

/// Gives a type of [`Nth`] a name that an expression may use. The type itself may be private to its library.
pub trait Alias {
    /// The type that it stands for.
    type Type;
}

/// Is visited, and stands in a stage, as the type of an [`Alias`].
pub struct Aliased<A>(PhantomData<A>);

// SAFETY: it asks what that type does.
unsafe impl<W, V, A: Alias<Type: Visit<W, V>>> Visit<W, V> for Aliased<A> {
    const TOUR: Tour<V> = A::Type::TOUR;
}

/// The descriptions of a module's own entries, for a world that includes it.
///
/// # Safety
/// Only `module!` implements this. The descriptions are made for `W`, from the types of [`Nth`].
pub unsafe trait Module<W> {
    /// Its components.
    const COMPONENTS: &'static [ComponentEntry];
    /// Its resources.
    const RESOURCES: &'static [ResourceInfo];
    /// Its events.
    const EVENTS: &'static [EventInfo];
    /// Its relations.
    const RELATIONS: &'static [RelationInfo];
}

/// Panics unless the module has lists of these lengths, and these external events. They reach
/// `world!` as tokens of a macro that it knows only by name.
pub const fn confirm<W, M: Module<W>>(lengths: [usize; 4], external: &[usize]) {
    const FALSE: &str = "this macro and this trait do not come from one `module!`";
    let own = [M::COMPONENTS.len(), M::RESOURCES.len(), M::EVENTS.len(), M::RELATIONS.len()];
    repeat!(list in 0, own.len() => { assert!(own[list] == lengths[list], "{}", FALSE); });
    repeat!(at in 0, external.len() => { assert!(M::EVENTS[external[at]].external, "{}", FALSE); });
}
