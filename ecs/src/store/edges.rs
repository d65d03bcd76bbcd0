//! Adding and removing edges. Each method panics unless relation `id` has payloads of type `R`.

#![forbid(unsafe_code)]

use super::WorldState;
use crate::base::bits::bit;
use crate::component::{Component, Formed, Single};
use crate::entity::{Entity, Error};
use crate::relation::{Edges, Relation, Relations, Side};
use crate::storage::Storage;
use crate::stream::Stream;

/// The value in the columns `Outgoing` and `Incoming` of a relation.
#[derive(Clone)]
pub(crate) struct Marker;

impl Component for Marker {}

impl Formed for Marker {
    type Form = Single;
}

impl WorldState {
    #[inline(always)]
    pub(crate) fn edges<R: 'static>(&self, id: usize) -> &Edges<R> {
        self.relations[id].get()
    }

    #[inline(always)]
    pub(crate) fn edges_mut<R: 'static>(&mut self, id: usize) -> &mut Edges<R> {
        self.relations[id].get_mut()
    }

    pub(crate) fn relate<R: Relation>(
        &mut self,
        id: usize,
        source: Entity,
        target: Entity,
        payload: R,
    ) -> Result<(), Error> {
        self.entities.check(source)?;
        self.entities.check(target)?;
        let (relation, edges) = (self.catalog.relations[id].name, self.edges_mut::<R>(id));
        if let Some(at) = edges.graph.find(source, target) {
            drop(edges.replace(at, payload));
            return Ok(());
        }
        if R::ACYCLIC && Relations(edges).closes_cycle(source, target) {
            return Err(Error::Cycle { relation, source, target });
        }
        if R::ONE_TARGET
            && let Some(at) = edges.graph.around(Side::Source, source).next()
        {
            self.cut::<R>(id, at);
        }
        self.link(id, source, target, payload);
        self.log_link(id, source, target);
        Ok(())
    }

    /// Adds an edge between living entities that have none yet, without logging it.
    pub(crate) fn link<R: 'static>(&mut self, id: usize, source: Entity, target: Entity, payload: R) {
        self.edges_mut::<R>(id).link(source, target, payload);
        self.mark_ends(id, source, target);
    }

    fn mark_ends(&mut self, id: usize, source: Entity, target: Entity) {
        for (side, entity) in [(Side::Source, source), (Side::Target, target)] {
            let marker = self.catalog.marker(id, side);
            if !self.storage.view(marker).present().has(entity.slot()) {
                self.storage.column_mut(marker).insert(entity, Marker);
            }
        }
    }

    pub(crate) fn log_link(&mut self, id: usize, source: Entity, target: Entity) {
        if let Some(log) = self.storage.log_mut(self.catalog.marker(id, Side::Source)) {
            log.get_mut::<Stream<(Entity, Entity)>>().push((source, target));
        }
    }

    pub(crate) fn unrelate<R: 'static>(&mut self, id: usize, source: Entity, target: Entity) -> Result<(), Error> {
        self.entities.check(source)?;
        self.entities.check(target)?;
        let absent = Error::NoEdge { relation: self.catalog.relations[id].name, source, target };
        self.cut::<R>(id, self.edges::<R>(id).graph.find(source, target).ok_or(absent)?);
        Ok(())
    }

    fn cut<R: 'static>(&mut self, id: usize, at: usize) {
        cut(self.relations[id].get_mut::<Edges<R>>(), at, &mut self.storage, self.catalog.marker(id, Side::Source));
    }

    /// [`Behaviour::evict`](super::catalog::Behaviour::evict) for a marker: removes the edges on that side.
    pub(super) fn evict_edges<R: Relation>(&mut self, marker: usize, entity: Entity) {
        let position = marker - self.catalog.marker(0, Side::Source);
        let (id, is_target) = (position / 2, position % 2 == 1);
        let side = if is_target { Side::Target } else { Side::Source };
        let edges = self.relations[id].get_mut::<Edges<R>>();
        while let Some(at) = edges.graph.around(side, entity).next() {
            if R::DESPAWN_SOURCES && is_target {
                self.doomed.push_back(edges.graph.edges[at].source);
            }
            cut(edges, at, &mut self.storage, marker - side as usize);
        }
    }
}

/// Removes the linked edge at a position, and logs or drops its payload. `outgoing` is the relation's first marker.
fn cut<R: 'static>(edges: &mut Edges<R>, at: usize, storage: &mut Storage, outgoing: usize) {
    let (source, target, payload) = edges.unlink(at);
    for (side, entity) in [(Side::Source, source), (Side::Target, target)] {
        if edges.graph.degree(side, entity) == 0 {
            storage.remove_plain(outgoing + side as usize, entity.slot() / 64, bit(entity.slot()));
        }
    }
    if let Some(log) = storage.log_mut(outgoing + Side::Target as usize) {
        log.get_mut::<Stream<(Entity, Entity, R)>>().push((source, target, payload));
    }
}
