//! Parents and children.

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
