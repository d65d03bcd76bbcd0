//! Parents and children.

use crate::base::bits::OneBit;
use crate::entity::{Entity, Error};
use crate::store::{Bundle, BundleInfo, CommandName, HasRelation, Store};
use crate::system::{Commands, Spawner};

/// The edge from a child to its parent. A child has one parent, is never its own ancestor, and is
/// despawned with its parent. Include [`Hierarchy`] to use it.
///
/// ```
/// # use ecs::prelude::*;
/// world! { struct Scene { include: [ecs::Hierarchy] } }
/// let mut scene = Scene::default();
/// let (tank, turret) = (scene.spawn(()), scene.spawn(()));
/// scene.relate(turret, tank, ChildOf).unwrap();
/// scene.despawn(tank).unwrap();
/// assert!(!scene.contains(turret));
/// ```
#[derive(ecs_macros::Relation, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[relation(one_target, acyclic, despawn_sources)]
pub struct ChildOf;

crate::module! {
    /// A module that lists [`ChildOf`]. A world and any of its libraries may all include it.
    pub trait Hierarchy { relations: [ChildOf] }
}

impl<W: HasRelation<ChildOf>> Store<W> {
    pub(super) fn spawn_child<B: Bundle<W>>(&mut self, parent: Entity, bundle: B) -> Result<Entity, Error> {
        self.state().entities.check(parent)?;
        let allocator = &mut *self.state_mut().entities.allocator;
        let kind = BundleInfo::of::<W, B>().kind(allocator);
        let (block, slot) = allocator.allocate(kind);
        Ok(self.spawn_child_at(block, slot, parent, bundle))
    }

    pub(super) fn place_child(&mut self, parent: Entity, position: usize, child: Entity) -> Result<(), Error> {
        let (state, id) = (self.state_mut(), <W as HasRelation<ChildOf>>::ID);
        state.relate(id, child, parent, ChildOf)?;
        state.edges_mut::<ChildOf>(id).reorder(child, parent, position);
        Ok(())
    }

    /// The edge comes first, so that hooks and observers see it.
    fn spawn_child_at(&mut self, block: usize, slot: OneBit, parent: Entity, bundle: impl Bundle<W>) -> Entity {
        let (child, id) = (self.spawn_at(block, slot, ()), <W as HasRelation<ChildOf>>::ID);
        self.state_mut().link(id, child, parent, ChildOf);
        self.state_mut().log_link(id, child, parent);
        _ = self.insert(child, bundle);
        child
    }
}

impl<W: HasRelation<ChildOf>> Commands<'_, W> {
    /// Queues [`World::spawn_child`](crate::World::spawn_child). The child of a parent that is dead by then is skipped.
    #[inline]
    pub fn spawn_child(&mut self, parent: Entity, bundle: impl Bundle<W>) {
        self.push::<{ CommandName::SpawnChild as usize }>(move |store: &mut Store<W>| {
            store.spawn_child(parent, bundle).map(drop)
        });
    }

    /// Queues [`World::place_child`](crate::World::place_child).
    #[inline]
    pub fn place_child(&mut self, parent: Entity, position: usize, child: Entity) {
        self.push::<{ CommandName::PlaceChild as usize }>(move |store: &mut Store<W>| {
            store.place_child(parent, position, child)
        });
    }
}

impl<W: HasRelation<ChildOf>> Spawner<'_, W> {
    /// Queues a new child, and returns the id that it will have. If the parent is dead by then, that id stays dead.
    #[inline]
    pub fn spawn_child<B: Bundle<W>>(&mut self, parent: Entity, bundle: B) -> Entity {
        self.promise::<{ CommandName::PromisedChild as usize }>(BundleInfo::of::<W, B>(), move |store, child| {
            store.state().entities.check(parent).inspect_err(|_| store.state_mut().forgo(child))?;
            store.spawn_child_at(child.slot() / 64, OneBit::of(child.slot()), parent, bundle);
            Ok(())
        })
    }
}
