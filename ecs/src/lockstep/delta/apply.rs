//! Brings a replica up to date. All of a delta is checked before any of it is applied.

use super::reader::Progress;
use super::{Changes, Delta, ENTITIES, Ends, Header, LINEAGE, Replicate};
use crate::bits::bit;
use crate::entity::{MAX_BLOCKS, RETIRED};
use crate::lockstep::LoadError;
use crate::lockstep::budget::{Account, Bill};
use crate::lockstep::document::{List, Sections};
use crate::lockstep::edges::check_edges;
use crate::lockstep::error::ensure;
use crate::relation::Side;
use crate::storage::Storable;
use crate::world::{Core, Lends, Locals, Visit, Visitor};
use crate::{Entity, Relation, ResMut};
use alloc::collections::BTreeSet;
use alloc::string::String;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Check,
    /// Before the entities are despawned and spawned.
    Remove,
    Add,
}

/// Does one pass over the sections of a delta.
pub struct Applier<'a> {
    core: &'a mut Core,
    header: &'a Header,
    sections: &'a Sections,
    pass: Pass,
    /// Drawn up by the first pass.
    bill: &'a mut Bill,
    result: Result<(), LoadError>,
}

pub(crate) fn apply<W: Replicate>(world: &mut W, delta: &Delta<W>) -> Result<(), LoadError> {
    let (core, Delta { header, lineage, sections, .. }) = (Core::of_mut(world), delta);
    let is_empty = core.entities.len == 0;
    let starts = header.number == 0 && is_empty;
    let before = if starts { Progress::default() } else { core.replication.applied };
    if header.number != before.number {
        return Err(LoadError::OutOfOrder { expected: before.number, found: header.number });
    }
    let emptied = !starts && is_empty && core.replication.populated;
    check_base(header.number, is_empty, emptied, lineage.before == before.fingerprint)
        .map_err(|cause| LoadError::inconsistent(LINEAGE, cause))?;
    let blocks = before.blocks.saturating_add(header.new_blocks.len()).min(MAX_BLOCKS);
    header.check(core, blocks).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;
    let visit = |core: &mut Core, bill: &mut Bill, pass| {
        let mut applier = Applier { core, header, sections, pass, bill, result: Ok(()) };
        // SAFETY: the visitor works on the core of a `W`, and has nothing to do for `Local`s.
        unsafe { <W as Visit<W, Applier<'_>>>::visit(&mut applier, &mut Locals([].iter())) };
        applier.result
    };
    let bill = &mut header.bill();
    visit(core, bill, Pass::Check)?;
    let account = if starts { &Account::default() } else { &core.replication.account };
    account.check(core, bill, core.replication.allowance).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;

    // Starting over opens a new account, so the room that the old one paid for must not add up.
    if starts && core.replication.applied.number > 0 {
        core.storage.shrink_to_fit();
    }
    visit(core, bill, Pass::Remove)?;
    header.despawned.iter().for_each(|&entity| core.discard(entity));
    header.spawned.iter().for_each(|&entity| core.adopt(entity));
    visit(core, bill, Pass::Add)?;
    let mut account = if starts { Account::default() } else { core::mem::take(&mut core.replication.account) };
    account.book(core, bill, false);
    (core.replication.account, core.replication.populated) = (account, core.entities.len > 0);
    core.replication.applied = Progress { number: before.number + 1, blocks, fingerprint: lineage.after };
    Ok(())
}

/// Checks that the replica has what the delta with this number, which is the next, builds on.
fn check_base(number: u64, is_empty: bool, emptied: bool, same_lineage: bool) -> Result<(), String> {
    ensure!(number > 0 || is_empty, "a first delta needs an empty world, but the replica has entities; `clear` it");
    ensure!(!emptied, "the replica was cleared before delta {number}, so it needs the first delta of a new reader");
    ensure!(
        same_lineage,
        "delta {number} follows other deltas than the replica has: it is for another reader or from another source, \
         or the replica was restored to a snapshot from those"
    );
    Ok(())
}

impl Header {
    fn check(&self, core: &Core, blocks: usize) -> Result<(), String> {
        let ascend = |entities: &[Entity]| entities.is_sorted_by(|a, b| a.slot() < b.slot());
        ensure!(ascend(&self.spawned) && ascend(&self.despawned), "an index is repeated or out of order");
        for &entity in &self.despawned {
            ensure!(core.entities.contains(entity), "it despawns entity {entity}, which the replica lacks");
        }
        for &entity in &self.spawned {
            ensure!(entity.slot() / 64 < blocks && entity.generation() != RETIRED, "entity {entity} is out of range");
            let holder = core.entities.at(entity.slot());
            let taken = core.entities.contains(holder) && !self.despawns(holder);
            ensure!(!taken, "it spawns entity {entity}, but the replica has entity {holder} at that index");
        }
        Ok(())
    }

    fn despawns(&self, entity: Entity) -> bool {
        self.despawned.binary_search(&entity).is_ok()
    }

    /// Whether the entity is alive once the delta is applied.
    fn leaves_alive(&self, core: &Core, entity: Entity) -> bool {
        self.spawned.binary_search(&entity).is_ok() || core.entities.contains(entity) && !self.despawns(entity)
    }
}

impl Core {
    /// Removes a living entity's value, if it has one, and tells the readers.
    fn evict_if_present(&mut self, id: usize, entity: Entity) {
        if self.holds(self.storage.view(id), entity) {
            // SAFETY: the function is the column's own, and the value is present.
            unsafe { (self.catalog.components[id].evict)(self, id, entity) };
        }
    }

    /// Despawns a living entity without hooks, and takes no other with it.
    fn discard(&mut self, entity: Entity) {
        for id in 0..self.storage.columns.len() {
            self.evict_if_present(id, entity);
            self.doomed.clear();
        }
        self.free(entity.slot());
    }

    /// Brings an entity to life under the source's id, at an index that is not alive.
    fn adopt(&mut self, entity: Entity) {
        let (entities, index) = (&mut self.entities, entity.slot());
        entities.allocator.get_mut().claim_index(index);
        entities.unpack(index / 64);
        if entities.generation(index) != entity.generation() {
            entities.generations.resize(entities.generations.len().max((index / 64 + 1) * 64), entities.floor);
            entities.generations[index] = entity.generation();
        }
        entities.activate(index / 64, bit(index), 1);
    }

    /// Inserts or overwrites a value, without hooks or required components.
    ///
    /// # Safety
    /// Column `id` holds `T`, and the entity is alive.
    unsafe fn upsert<T: Clone>(&mut self, id: usize, entity: Entity, value: &T) {
        let (view, index) = (self.storage.view(id), entity.slot());
        // SAFETY: same contract; `&mut self` excludes systems, and marks have room for present values.
        unsafe {
            if view.column.present.has(index) {
                if view.column.tracker.ledger.is_some() {
                    view.book_before_write(index);
                }
                view.marks().inspect(|marks| marks.mark(index / 64, bit(index)));
                (*view.locate::<T>(index)).clone_from(value);
            } else {
                let displaced = self.storage.put(self.catalog.site(id), entity, value.clone());
                self.storage.columns[id].tracker.mark_inserted(index / 64, bit(index));
                drop(displaced);
            }
        }
    }
}

impl Applier<'_> {
    fn refuse(&mut self, key: &str, cause: Option<String>) {
        if let (Some(cause), Ok(())) = (cause, &self.result) {
            self.result = Err(LoadError::inconsistent(key, cause));
        }
    }

    /// # Safety
    /// Relation `id` has payloads of `R`.
    unsafe fn check_relation<R: Relation>(&self, id: usize, changes: &Changes<Ends, R>) -> Result<(), String> {
        // SAFETY: same contract.
        let (graph, header) = (&unsafe { self.core.edges::<R>(id) }.graph, self.header);
        let removed: BTreeSet<&Ends> = changes.removed.iter().collect();
        let kept = |source, target| {
            !(removed.contains(&(source, target)) || header.despawns(source) || header.despawns(target))
        };
        for &((source, target), _) in &changes.changed {
            let exists = graph.find(source, target).is_some() && kept(source, target);
            ensure!(exists, "it changes the edge from {source} to {target}, which the replica lacks");
        }
        let added = changes.added.iter().map(|&(ends, _)| ends);
        check_edges::<R>(graph, kept, added, |entity| header.leaves_alive(self.core, entity))
    }
}

impl<T> Lends<T> for Applier<'_> {}

impl<T: Clone + Storable> Visitor<T> for Applier<'_> {
    unsafe fn component(&mut self, id: usize) {
        let key = List::Component.key(self.core.catalog.components[id].stable_name);
        let Some(changes) = self.sections.get::<Changes<Entity, T>>(&key) else { return };
        let mut values = changes.added.iter().chain(&changes.changed);
        match self.pass {
            Pass::Check => {
                changes.bill_values(self.bill, id);
                let dead = values.find(|(entity, _)| !self.header.leaves_alive(self.core, *entity));
                self.refuse(
                    &key,
                    dead.map(|(it, _)| alloc::format!("it has a value for entity {it}, which the replica lacks")),
                );
            }
            Pass::Remove => changes.removed.iter().for_each(|&entity| self.core.evict_if_present(id, entity)),
            // SAFETY: same contract, and the first pass found the entities alive.
            Pass::Add => values.for_each(|(entity, value)| unsafe { self.core.upsert(id, *entity, value) }),
        }
    }

    unsafe fn resource(&mut self, id: usize) {
        if self.pass == Pass::Add
            && let Some(value) =
                self.sections.get::<T>(&List::Resource.key(self.core.catalog.resources[id].stable_name))
        {
            // SAFETY: same contract.
            let mut resource = unsafe { ResMut::<T>::of(self.core.resources[id].get_mut()) };
            T::clone_from(&mut resource, value);
        }
    }

    unsafe fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let key = List::Relation.key(self.core.catalog.relations[id].stable_name);
        let Some(changes) = self.sections.get::<Changes<Ends, T>>(&key) else { return };
        // SAFETY: same contract. The first pass checked the edges, and the log of `Outgoing` holds these pairs.
        unsafe {
            match self.pass {
                Pass::Check => {
                    changes.bill_edges(self.bill, self.core, id);
                    self.refuse(&key, self.check_relation(id, changes).err());
                }
                Pass::Remove => {
                    changes.removed.iter().for_each(|&(from, to)| _ = self.core.unrelate::<T>(id, from, to))
                }
                Pass::Add => {
                    for &((source, target), ref payload) in &changes.changed {
                        _ = self.core.relate(id, source, target, payload.clone());
                    }
                    for &((source, target), ref payload) in &changes.added {
                        self.core.link(id, source, target, payload.clone());
                        let marker = self.core.catalog.marker(id, Side::Source);
                        if let Some(log) = &mut self.core.storage.columns[marker].log {
                            log.typed_mut::<Ends>().push((source, target));
                        }
                    }
                }
            }
        }
    }
}
