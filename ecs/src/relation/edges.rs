//! The edges of one relation with their payloads.

use super::{Graph, Side};
use crate::base::cell::Erasable;
use crate::entity::Entity;
use alloc::vec::Vec;
use core::any::Any;

/// The operations on [`Edges`] that need not know the payload's type.
pub(crate) trait AnyEdges: Any + Send + Sync {
    #[cfg(feature = "serde")]
    fn graph(&self) -> &Graph;
    fn shrink_to_fit(&mut self);
    fn bytes(&self) -> usize;
    #[cfg(feature = "serde")]
    fn graph_mut(&mut self) -> &mut Graph;
}

impl Erasable for dyn AnyEdges {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// The edges of one relation. Each that is linked has a payload, which the loop of a per-edge system relies on.
pub(crate) struct Edges<R> {
    pub(crate) graph: Graph,
    /// By position in the graph; `None` where that is free.
    payloads: Vec<Option<R>>,
}

impl<R> Default for Edges<R> {
    fn default() -> Self {
        Self { graph: Graph::default(), payloads: Vec::new() }
    }
}

impl<R> Edges<R> {
    #[inline(always)]
    pub(crate) fn payload(&self, at: usize) -> &R {
        self.payloads[at].as_ref().expect("a linked edge has a payload")
    }

    /// The far end and the payload of each edge that has `entity` on a side.
    #[inline(always)]
    pub(super) fn neighbours(&self, side: Side, entity: Entity) -> impl ExactSizeIterator<Item = (Entity, &R)> {
        self.graph.around(side, entity).map(move |at| (self.graph.edges[at].far_end(side), self.payload(at)))
    }

    /// By position in the graph.
    #[inline(always)]
    pub(crate) fn payloads(&self) -> &Vec<Option<R>> {
        &self.payloads
    }

    /// The payload of a linked edge, to write.
    pub(crate) fn payload_mut(&mut self, at: usize) -> Option<&mut R> {
        self.graph.epochs.touch(at / 64);
        self.graph.mark(at);
        self.payloads[at].as_mut()
    }

    /// Gives a linked edge another payload, and returns the old one.
    pub(crate) fn replace(&mut self, at: usize, payload: R) -> Option<R> {
        self.graph.epochs.touch(at / 64);
        self.graph.mark(at);
        self.payloads[at].replace(payload)
    }

    /// If a `Clone` panics, no edge is left.
    pub(crate) fn copy_from(&mut self, other: &Self, is_inert: bool)
    where
        R: Clone,
    {
        let mut copy = core::mem::take(self);
        let stale = copy.graph.copy_from(&other.graph);
        if is_inert {
            stale.copy(&mut copy.payloads, &other.payloads, 64);
        } else {
            copy.payloads.clone_from(&other.payloads);
        }
        copy.graph.epochs.finish(stale);
        *self = copy;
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

    /// Moves the edge from `source` to a rank among those of `target`, or to the end. Lists are in the order of age, so
    /// that edge and those after it become the newest. In a relation with one target, no other list changes.
    pub(crate) fn reorder(&mut self, source: Entity, target: Entity, rank: usize) {
        let is_own = |at: usize| self.graph.edges[at].source == source;
        let siblings = self.graph.around(Side::Target, target);
        let rank = rank.min(siblings.len() - 1);
        if siblings.clone().nth(rank).is_some_and(is_own) {
            return;
        }
        let later = siblings.filter(|&at| !is_own(at)).skip(rank);
        for at in self.graph.find(source, target).into_iter().chain(later).collect::<Vec<_>>() {
            let (source, target, payload) = self.unlink(at);
            self.link(source, target, payload);
        }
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
}

impl<R: Send + Sync + 'static> AnyEdges for Edges<R> {
    #[cfg(feature = "serde")]
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn shrink_to_fit(&mut self) {
        let (mut kept, positions) = (Self::default(), self.by_age());
        for &at in &positions {
            let (source, target, payload) = self.unlink(at);
            kept.link(source, target, payload);
        }
        // By these, a delta tells an edge that stayed from one that was added again.
        kept.graph.keep_serials(&self.graph, &positions);
        *self = kept;
    }

    fn bytes(&self) -> usize {
        self.graph.bytes() + self.payloads.capacity() * size_of::<Option<R>>()
    }

    #[cfg(feature = "serde")]
    fn graph_mut(&mut self) -> &mut Graph {
        &mut self.graph
    }
}
