//! Copies of an entity with its subtree.

use super::ChildOf;
use crate::base::bits::OneBit;
use crate::base::cell::Erasable;
use crate::component::{Component, Storable};
use crate::entity::{Entity, Error};
use crate::relation::{Relation, Relations};
use crate::store::{Bundle, BundleInfo, CommandName, Declared, Reacting, Store, Visit, Visitor};
use crate::store::{Sequels, WorldState};
use crate::system::{Commands, Spawner};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// A world whose components and relations are all `Clone`, and which therefore has
/// [`spawn_clone`](crate::World::spawn_clone). A library's system can ask for it with a bound.
pub trait CloneEntities: Declared {
    #[doc(hidden)]
    fn __visit_entity_data(cloner: &mut Cloner<'_>);
}

impl<W: Declared> CloneEntities for W
where
    EntityData: for<'a> Visit<W, Cloner<'a>>,
{
    fn __visit_entity_data(cloner: &mut Cloner<'_>) {
        <EntityData as Visit<W, _>>::TOUR.start(cloner, &[]);
    }
}

/// Its `Visit` for a world goes through the components and relations alone.
pub struct EntityData;

/// `Clone`, with advice for a type that lacks it.
#[diagnostic::on_unimplemented(
    message = "this world cannot clone entities, because `{Self}` is not `Clone`",
    label = "needs `Clone` for every component and relation of the world",
    note = "derive `Clone` for `{Self}`, and put a field that a copy can do without in a `Transient`"
)]
pub trait Cloneable: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Clone> Cloneable for T {}

/// Gives living entities the values and edges of their originals.
pub struct Cloner<'a> {
    state: &'a mut WorldState,
    /// Each original with its copy. The root is the first, and a parent comes before its children.
    pairs: &'a [(Entity, Entity)],
}

impl<T: Cloneable + Storable> Visitor<T> for Cloner<'_> {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        let storage = &mut self.state.storage;
        for &(original, copy) in self.pairs {
            if !storage.view(id).present().has(copy.slot())
                && let Some(value) = storage.column(id).lend(original.slot(), T::clone)
            {
                storage.column_mut(id).insert(copy, value);
            }
        }
    }

    fn relation(&mut self, id: usize)
    where
        T: Relation,
    {
        let (relations, mut edges) = (Relations::<T>(self.state.edges(id)), Vec::new());
        for &(original, copy) in self.pairs {
            edges.extend(relations.targets(original).map(|(target, payload)| (copy, target, payload.clone())));
        }
        let copies: BTreeMap<_, _> = self.pairs.iter().copied().filter(|_| !edges.is_empty()).collect();
        // No edge leads from outside to a copy, so these close no cycle that the originals lack.
        for (source, target, payload) in edges {
            let target = copies.get(&target).copied().unwrap_or(target);
            self.state.link(id, source, target, payload);
            self.state.log_link(id, source, target);
        }
    }
}

impl WorldState {
    /// Pairs a living entity and its descendants with new entities that have nothing. The first is `promised`, if given.
    fn spawn_doubles(&mut self, root: Entity, promised: Option<Entity>) -> Vec<(Entity, Entity)> {
        let tree = self.relations.iter().find_map(|edges| edges.as_any().downcast_ref()).map(Relations::<ChildOf>);
        let descendants = tree.into_iter().flat_map(|tree| tree.descendants(root));
        let originals = [(root, promised)].into_iter().chain(descendants.map(|it| (it, None)));
        let entities = &mut self.entities;
        let double = |(original, promised): (Entity, Option<Entity>)| {
            let index = promised.map_or_else(
                || {
                    // So copies share blocks with the entities that were spawned as their original was.
                    let kind = entities.allocator.blocks[original.slot() / 64].kind;
                    let (block, slot) = entities.allocator.allocate(kind as usize);
                    block * 64 + slot.position()
                },
                Entity::slot,
            );
            entities.activate(index / 64, OneBit::of(index).mask(), 1);
            (original, entities.at(index))
        };
        originals.map(double).collect()
    }

    /// Treats all components of a living entity as added.
    fn follow_all_of(&mut self, entity: Entity, sequels: Sequels) {
        let has = |&id: &usize| self.storage.view(id).present().has(entity.slot());
        let ids: Vec<_> = (0..self.catalog.components.len()).filter(has).collect();
        self.follow_all(entity, &ids, sequels);
    }
}

impl<W: CloneEntities> Store<W> {
    pub(super) fn spawn_clone<B: Bundle<W>>(
        &mut self,
        original: Entity,
        promised: Option<Entity>,
        bundle: B,
    ) -> Result<Entity, Error> {
        // This refuses a bundle that has a component twice.
        _ = BundleInfo::of::<W, B>();
        self.state().entities.check(original)?;
        let pairs = &self.state_mut().spawn_doubles(original, promised);
        // A `Clone` may panic.
        let mut store = scopeguard::guard(self, |store| pairs.iter().for_each(|it| store.state_mut().withdraw(it.1)));
        store.put_values::<B, true>(pairs[0].1, bundle);
        W::__visit_entity_data(&mut Cloner { state: store.state_mut(), pairs });
        let call = Reacting(scopeguard::ScopeGuard::into_inner(store));
        for &(_, copy) in pairs {
            call.0.state_mut().follow_all_of(copy, Self::SEQUELS);
            call.0.state_mut().observe_additions(W::__OBSERVERS, copy);
        }
        _ = call.finish();
        Ok(pairs[0].1)
    }
}

impl<W: CloneEntities> Commands<'_, W> {
    /// Queues [`World::spawn_clone`](crate::World::spawn_clone), which copies the original as it is by then.
    #[inline]
    pub fn spawn_clone(&mut self, original: Entity, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::SpawnClone as usize }>(move |store: &mut Store<W>| {
            store.spawn_clone(original, None, bundle).map(drop)
        });
    }
}

impl<W: CloneEntities> Spawner<'_, W> {
    /// Queues a copy, and returns the id that it will have. If the original is dead by then, that id stays dead.
    #[inline]
    pub fn spawn_clone<B: Bundle<W>>(&mut self, original: Entity, bundle: B) -> Entity {
        self.promise::<{ CommandName::PromisedClone as usize }>(BundleInfo::of::<W, B>(), move |store, copy| {
            store.spawn_clone(original, Some(copy), bundle).map(drop).inspect_err(|_| store.state_mut().forgo(copy))
        })
    }
}
