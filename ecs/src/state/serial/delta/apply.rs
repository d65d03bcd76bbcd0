//! Brings a replica up to date. All of a delta is checked before any of it is applied.

use super::copies::Copies;
use super::reader::{Progress, Replication};
use super::{Changes, Delta, ENTITIES, Ends, Header, LINEAGE, Lineage, Replicate};
use crate::base::bits::bit;
use crate::component::Component;
use crate::component::Storable;
use crate::entity::Entity;
use crate::entity::{Allocator, MAX_BLOCKS, RETIRED};
use crate::relation::Relation;
use crate::state::serial::LoadError;
use crate::state::serial::budget::{Account, Bill};
use crate::state::serial::document::{List, Sections};
use crate::state::serial::edges::check_edges;
use crate::state::serial::error::ensure;
use crate::store::{Lends, Visitor, WorldState, visit};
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
    world: &'a mut WorldState,
    header: &'a Header,
    sections: &'a Sections,
    pass: Pass,
    /// Drawn up by the first pass.
    bill: &'a mut Bill,
    result: Result<(), LoadError>,
}

pub(crate) fn apply<W: Replicate>(world: &mut W, delta: &Delta<W>) -> Result<(), LoadError> {
    let Delta { header, lineage, sections, .. } = delta;
    apply_parts(WorldState::of_mut(world), header, lineage, sections, |applier| visit::<W, _>(applier, &[]))
}

/// `visit` shows an applier every type of the world.
fn apply_parts(
    world: &mut WorldState,
    header: &Header,
    lineage: &Lineage,
    sections: &Sections,
    visit: fn(&mut Applier<'_>),
) -> Result<(), LoadError> {
    let is_empty = !world.entities.has_foreign();
    let starts = header.number == 0 && is_empty;
    let Replication { applied, populated, .. } = *Replication::of(&mut world.replication);
    let before = if starts { Progress::default() } else { applied };
    if header.number != before.number {
        return Err(LoadError::OutOfOrder { expected: before.number, found: header.number });
    }
    let emptied = !starts && is_empty && populated;
    check_base(header.number, is_empty, emptied, lineage.before == before.fingerprint)
        .map_err(|cause| LoadError::inconsistent(LINEAGE, cause))?;
    let blocks = before.blocks.saturating_add(header.new_blocks.len()).min(MAX_BLOCKS);
    header.check(world, blocks).map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;
    let visit = |world: &mut WorldState, bill: &mut Bill, pass| {
        let mut applier = Applier { world, header, sections, pass, bill, result: Ok(()) };
        visit(&mut applier);
        applier.result
    };
    let bill = &mut header.bill();
    visit(world, bill, Pass::Check)?;
    let account = world.replication.as_ref().filter(|_| !starts).map(|it| &it.get::<Replication>().account);
    let affordable = account.unwrap_or(&Account::default()).check(world, bill, world.settings.load_allowance);
    affordable.map_err(|cause| LoadError::inconsistent(ENTITIES, cause))?;

    // Starting over opens a new account, so the room that the old one paid for must not add up.
    if starts && applied.number > 0 {
        world.storage.shrink_to_fit();
        world.note_shrink();
    }
    visit(world, bill, Pass::Remove)?;
    header.despawned.iter().for_each(|&entity| world.discard(entity));
    header.spawned.iter().for_each(|&entity| world.adopt(entity));
    visit(world, bill, Pass::Add)?;
    let mut account =
        if starts { Account::default() } else { core::mem::take(&mut Replication::of(&mut world.replication).account) };
    account.book(world, bill, false);
    let replication = Replication::of(&mut world.replication);
    (replication.account, replication.populated) = (account, world.entities.has_foreign());
    replication.applied = Progress { number: before.number + 1, blocks, fingerprint: lineage.after };
    Ok(())
}

/// Checks that the replica has what the delta with this number, which is the next, builds on.
fn check_base(number: u64, is_empty: bool, emptied: bool, same_lineage: bool) -> Result<(), String> {
    ensure!(
        number > 0 || is_empty,
        "a first delta needs an empty world, but the replica has entities; `clear` it, or spawn its own in an id partition"
    );
    ensure!(!emptied, "the replica was cleared before delta {number}, so it needs the first delta of a new reader");
    ensure!(
        same_lineage,
        "delta {number} follows other deltas than the replica has: it is for another reader or from another source, \
         or the replica was restored to a snapshot from those"
    );
    Ok(())
}

impl Header {
    fn check(&self, world: &WorldState, blocks: usize) -> Result<(), String> {
        let ascend = |entities: &[Entity]| entities.is_sorted_by(|a, b| a.slot() < b.slot());
        ensure!(ascend(&self.spawned) && ascend(&self.despawned), "an index is repeated or out of order");
        for &entity in &self.despawned {
            ensure!(world.entities.contains(entity), "it despawns entity {entity}, which the replica lacks");
        }
        let own = world.entities.allocator.partition();
        for &entity in &self.spawned {
            ensure!(entity.slot() / 64 < blocks && entity.generation() != RETIRED, "entity {entity} is out of range");
            ensure!(
                own.bounds().is_none() || !own.has(entity.slot() / 64),
                "it spawns entity {entity} in the replica's own id partition {:?}; give the source another",
                own.indices()
            );
            let holder = world.entities.at(entity.slot());
            let taken = world.entities.contains(holder) && !self.despawns(holder);
            ensure!(!taken, "it spawns entity {entity}, but the replica has entity {holder} at that index");
        }
        Ok(())
    }

    fn despawns(&self, entity: Entity) -> bool {
        self.despawned.binary_search(&entity).is_ok()
    }

    /// Whether the entity is alive once the delta is applied.
    fn leaves_alive(&self, world: &WorldState, entity: Entity) -> bool {
        self.spawned.binary_search(&entity).is_ok() || world.entities.contains(entity) && !self.despawns(entity)
    }
}

impl WorldState {
    /// Removes a living entity's value, if it has one, and tells the readers.
    fn evict_if_present(&mut self, id: usize, entity: Entity) {
        if self.holds(self.storage.view(id), entity) {
            self.evict(id, entity);
        }
    }

    /// Despawns a living entity without hooks, and takes no other with it.
    fn discard(&mut self, entity: Entity) {
        for id in 0..self.storage.columns().len() {
            self.evict_if_present(id, entity);
            self.doomed.clear();
        }
        self.free(entity.slot());
    }

    /// Brings an entity to life under the source's id, at an index that is not alive.
    fn adopt(&mut self, entity: Entity) {
        let (entities, index) = (&mut self.entities, entity.slot());
        let kind = entities.allocator.kind(Allocator::key(&[]), &[]);
        entities.allocate_id(entity, kind);
        entities.activate(index / 64, bit(index), 1);
    }
}

impl Applier<'_> {
    fn column(&mut self, id: usize) {
        let key = List::Component.key(self.world.catalog.components[id].stable_name);
        let Some(copies @ Copies { changes, .. }) = self.sections.get(&key) else { return };
        let mut values = changes.added.iter().chain(&changes.changed);
        match self.pass {
            Pass::Check => {
                changes.bill_values(self.bill, id);
                let dead = values.find(|(entity, _)| !self.header.leaves_alive(self.world, *entity));
                self.refuse(
                    &key,
                    dead.map(|(it, _)| alloc::format!("it has a value for entity {it}, which the replica lacks")),
                );
            }
            Pass::Remove => changes.removed.iter().for_each(|&entity| self.world.evict_if_present(id, entity)),
            Pass::Add => copies.upsert(self.world, id),
        }
    }

    fn refuse(&mut self, key: &str, cause: Option<String>) {
        if let (Some(cause), Ok(())) = (cause, &self.result) {
            self.result = Err(LoadError::inconsistent(key, cause));
        }
    }

    fn check_relation<R: Relation>(&self, id: usize, changes: &Changes<Ends, R>) -> Result<(), String> {
        let (graph, header) = (&self.world.edges::<R>(id).graph, self.header);
        let removed: BTreeSet<&Ends> = changes.removed.iter().collect();
        let kept = |source, target| {
            !(removed.contains(&(source, target)) || header.despawns(source) || header.despawns(target))
        };
        for &((source, target), _) in &changes.changed {
            let exists = graph.find(source, target).is_some() && kept(source, target);
            ensure!(exists, "it changes the edge from {source} to {target}, which the replica lacks");
        }
        let added = changes.added.iter().map(|&(ends, _)| ends);
        check_edges::<R>(graph, kept, added, |entity| header.leaves_alive(self.world, entity))
    }
}

impl<T> Lends<T> for Applier<'_> {}

impl<T: Clone + Storable> Visitor<T> for Applier<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.column(id);
    }

    fn resource(&mut self, id: usize) {
        if self.pass == Pass::Add
            && let Some(value) =
                self.sections.get::<T>(&List::Resource.key(self.world.catalog.resources[id].stable_name))
        {
            let mut resource = self.world.resources[id].write_as(|it| it.get_mut::<T>());
            T::clone_from(&mut resource, value);
        }
    }

    fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let key = List::Relation.key(self.world.catalog.relations[id].stable_name);
        let Some(changes) = self.sections.get::<Changes<Ends, T>>(&key) else { return };
        match self.pass {
            Pass::Check => {
                changes.bill_edges(self.bill, self.world, id);
                self.refuse(&key, self.check_relation(id, changes).err());
            }
            Pass::Remove => changes.removed.iter().for_each(|&(from, to)| _ = self.world.unrelate::<T>(id, from, to)),
            Pass::Add => {
                for &((source, target), ref payload) in &changes.changed {
                    _ = self.world.relate(id, source, target, payload.clone());
                }
                for &((source, target), ref payload) in &changes.added {
                    self.world.link(id, source, target, payload.clone());
                    self.world.log_link(id, source, target);
                }
            }
        }
    }
}
