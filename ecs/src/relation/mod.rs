//! Typed edges between entities.

#![forbid(unsafe_code)]

mod edges;
mod graph;
mod view;

pub(crate) use edges::{AnyEdges, Edges};
pub(crate) use graph::{Graph, Side};
pub use view::{AddedEdges, Relations, RemovedEdges};

use crate::component::Storable;
use core::marker::PhantomData;

/// The payload of an edge from a source entity to a target entity.
/// Implement it with [`#[derive(Relation)]`](macro@crate::Relation).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a relation", note = "put `#[derive(Relation)]` on `{Self}`")]
pub trait Relation: Storable + Sized {
    #[doc(hidden)]
    const ONE_TARGET: bool = false;
    #[doc(hidden)]
    const ACYCLIC: bool = false;
    #[doc(hidden)]
    const DESPAWN_SOURCES: bool = false;
}

/// What the source of an `R` edge has, for `With<Outgoing<R>>` and `Without<Outgoing<R>>`.
pub struct Outgoing<R>(PhantomData<fn() -> R>);

/// What the target of an `R` edge has, for `With<Incoming<R>>` and `Without<Incoming<R>>`.
pub struct Incoming<R>(PhantomData<fn() -> R>);
