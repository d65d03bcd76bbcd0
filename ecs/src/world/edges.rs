//! Adding and removing edges. Each unsafe method requires that relation `id` has payloads of type `R`.

use super::Core;
use super::catalog::Marker;
use crate::bits::bit;
use crate::relation::{Edges, Side};
use crate::{Entity, Error, Relation, Relations};

impl Core {
    #[inline(always)]
    pub(crate) unsafe fn edges<R>(&self, id: usize) -> &Edges<R> {
        // SAFETY: same contract; `&self` is only used while no system writes payloads.
        unsafe { self.relations[id].cell::<Edges<R>>().read() }
    }

    #[inline(always)]
    pub(crate) unsafe fn edges_mut<R>(&mut self, id: usize) -> &mut Edges<R> {
        // SAFETY: same contract, and `&mut self` excludes other users.
        unsafe { self.relations[id].cell::<Edges<R>>().write() }
    }

    pub(crate) unsafe fn relate<R: Relation>(
        &mut self,
        id: usize,
        source: Entity,
        target: Entity,
        payload: R,
    ) -> Result<(), Error> {
        self.entities.check(source)?;
        self.entities.check(target)?;
        let relation = self.catalog.relations[id].name;
        // SAFETY: same contract. The log of `Outgoing` holds these pairs.
        unsafe {
            let edges = self.edges_mut::<R>(id);
            if let Some(at) = edges.graph.find(source, target) {
                drop(edges.payloads[at].replace(payload));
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
            if let Some(log) = &mut self.storage.columns[self.catalog.marker(id, Side::Source)].log {
                log.typed_mut::<(Entity, Entity)>().push((source, target));
            }
        }
        Ok(())
    }

    /// Adds an edge between living entities that have none yet, without logging it.
    pub(crate) unsafe fn link<R>(&mut self, id: usize, source: Entity, target: Entity, payload: R) {
        // SAFETY: same contract; a marker column holds `Marker` in blocks.
        unsafe {
            self.edges_mut::<R>(id).link(source, target, payload);
            for (side, entity) in [(Side::Source, source), (Side::Target, target)] {
                let marker = self.catalog.marker(id, side);
                if !self.storage.columns[marker].present.has(entity.slot()) {
                    self.storage.put(self.catalog.site(marker), entity, Marker);
                }
            }
        }
    }

    pub(crate) unsafe fn unrelate<R: Relation>(
        &mut self,
        id: usize,
        source: Entity,
        target: Entity,
    ) -> Result<(), Error> {
        self.entities.check(source)?;
        self.entities.check(target)?;
        let absent = Error::NoEdge { relation: self.catalog.relations[id].name, source, target };
        // SAFETY: same contract.
        unsafe { self.cut::<R>(id, self.edges::<R>(id).graph.find(source, target).ok_or(absent)?) };
        Ok(())
    }

    /// Removes the linked edge at a position, and logs or drops its payload.
    unsafe fn cut<R>(&mut self, id: usize, at: usize) {
        // SAFETY: same contract. The log of `Incoming` holds these triples.
        unsafe {
            let (source, target, payload) = self.edges_mut::<R>(id).unlink(at);
            for (side, entity) in [(Side::Source, source), (Side::Target, target)] {
                if self.edges::<R>(id).graph.degree(side, entity) == 0 {
                    self.storage.forget(self.catalog.marker(id, side), entity.slot() / 64, bit(entity.slot()));
                }
            }
            if let Some(log) = &mut self.storage.columns[self.catalog.marker(id, Side::Target)].log {
                log.typed_mut::<(Entity, Entity, R)>().push((source, target, payload));
            }
        }
    }

    /// [`ComponentInfo::evict`](crate::storage::ComponentInfo) for a marker: removes the edges on that side.
    ///
    /// # Safety
    /// `marker` is a column of the relation whose payload is `R`.
    pub(crate) unsafe fn evict_edges<R: Relation>(&mut self, marker: usize, entity: Entity) {
        let position = marker - self.catalog.marker(0, Side::Source);
        let (id, is_target) = (position / 2, position % 2 == 1);
        let side = if is_target { Side::Target } else { Side::Source };
        // SAFETY: same contract.
        unsafe {
            while let Some(at) = self.edges::<R>(id).graph.around(side, entity).next() {
                if R::DESPAWN_SOURCES && is_target {
                    self.doomed.push_back(self.edges::<R>(id).graph.edges[at].source);
                }
                self.cut::<R>(id, at);
            }
        }
    }
}
