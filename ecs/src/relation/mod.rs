//! Typed edges between entities.

mod graph;
mod view;

pub(crate) use graph::{Graph, Side};
pub use view::{AddedEdges, Relations, RemovedEdges};

use crate::Entity;
use crate::storage::Storable;
use alloc::vec::Vec;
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

/// The edge from a child to its parent. A child has one parent, is never its own ancestor, and is
/// despawned with its parent. Include [`Hierarchy`] to use it.
#[derive(crate::Relation, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[relation(one_target, acyclic, despawn_sources)]
pub struct ChildOf;

crate::module! {
    /// A module that lists [`ChildOf`]. A world and any of its libraries may all include it.
    pub trait Hierarchy { relations: [ChildOf] }
}

/// What the source of an `R` edge has, for `With<Outgoing<R>>` and `Without<Outgoing<R>>`.
pub struct Outgoing<R>(PhantomData<fn() -> R>);

/// What the target of an `R` edge has, for `With<Incoming<R>>` and `Without<Incoming<R>>`.
pub struct Incoming<R>(PhantomData<fn() -> R>);

/// The edges of one relation.
pub(crate) struct Edges<R> {
    pub(crate) graph: Graph,
    /// By position in the graph; `None` where that is free.
    pub(crate) payloads: Vec<Option<R>>,
}

impl<R> Default for Edges<R> {
    fn default() -> Self {
        Self { graph: Graph::default(), payloads: Vec::new() }
    }
}

impl<R> Edges<R> {
    #[inline]
    pub(crate) fn payload(&self, at: usize) -> &R {
        self.payloads[at].as_ref().expect("a linked edge has a payload")
    }

    /// The far end and the payload of each edge that has `entity` on a side.
    #[inline(always)]
    fn neighbours(&self, side: Side, entity: Entity) -> impl ExactSizeIterator<Item = (Entity, &R)> {
        self.graph.around(side, entity).map(move |at| {
            // SAFETY: `around` yields linked edges, and each of those has a payload.
            unsafe {
                (
                    self.graph.edges.get_unchecked(at).far_end(side),
                    self.payloads.get_unchecked(at).as_ref().unwrap_unchecked(),
                )
            }
        })
    }

    pub(crate) fn link(&mut self, source: Entity, target: Entity, payload: R) {
        let at = self.graph.link(source, target);
        match self.payloads.get_mut(at) {
            Some(free) => *free = Some(payload),
            None => self.payloads.push(Some(payload)),
        }
    }

    pub(crate) fn unlink(&mut self, at: usize) -> (Entity, Entity, R) {
        let edge = self.graph.unlink(at);
        (edge.source, edge.target, self.payloads[at].take().expect("a linked edge has a payload"))
    }

    /// The positions of all edges, oldest first.
    pub(crate) fn by_age(&self) -> Vec<usize> {
        let mut positions: Vec<usize> = (0..self.payloads.len()).filter(|&at| self.payloads[at].is_some()).collect();
        positions.sort_unstable_by_key(|&at| self.graph.edges[at].serial);
        positions
    }

    /// Position, source and target of the edges that `other` lacks, oldest first.
    pub(crate) fn lacking_in(&self, other: &Self) -> impl Iterator<Item = (usize, Entity, Entity)> {
        let edges = self.by_age().into_iter().map(|at| (at, self.graph.edges[at].source, self.graph.edges[at].target));
        edges.filter(|&(_, source, target)| other.graph.find(source, target).is_none())
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        let (mut kept, positions) = (Self::default(), self.by_age());
        for &at in &positions {
            let (source, target, payload) = self.unlink(at);
            kept.link(source, target, payload);
        }
        // By these, a delta tells an edge that stayed from one that was added again.
        kept.graph.keep_serials(&self.graph, &positions);
        *self = kept;
    }

    pub(crate) fn bytes(&self) -> usize {
        self.graph.bytes() + self.payloads.capacity() * size_of::<Option<R>>()
    }
}
