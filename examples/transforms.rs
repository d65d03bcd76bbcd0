//! Propagates transforms down a `ChildOf` hierarchy, through only the subtrees that changed.
//!
//! `cargo run --example transforms`

use ecs::prelude::*;
use std::collections::BTreeSet;
use std::iter;

/// A move and a uniform scale.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Transform {
    x: f32,
    y: f32,
    scale: f32,
}

impl Transform {
    /// Where something that is at `inner` relative to `self` ends up.
    fn then(self, inner: Self) -> Self {
        Self { x: self.x + self.scale * inner.x, y: self.y + self.scale * inner.y, scale: self.scale * inner.scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, scale: 1.0 }
    }
}

/// Where an entity is relative to its parent. The game writes this.
#[derive(Component)]
#[component(requires(Absolute))]
struct Relative(Transform);

/// Where it is in the world. Only `propagate` writes this.
#[derive(Component, Default)]
struct Absolute(Transform);

/// How many entities the last tick recomputed.
#[derive(Default)]
struct Recomputed(usize);

#[system]
fn propagate(
    moved: Query<Entity, Changed<Relative>>,
    mut attached: AddedEdges<ChildOf>,
    mut detached: RemovedEdges<ChildOf>,
    family: Relations<ChildOf>,
    mut nodes: Query<(&Relative, &mut Absolute)>,
    mut recomputed: ResMut<Recomputed>,
) {
    let mut stale: BTreeSet<Entity> = moved.iter().collect();
    stale.extend(attached.read().map(|(child, _)| child));
    stale.extend(detached.read().map(|(child, ..)| child));

    recomputed.0 = 0;
    // A subtree inside another stale one is left to that one.
    for &top in stale.iter().filter(|&&entity| !family.ancestors(entity).any(|above| stale.contains(&above))) {
        // A parent comes before its children, so its `Absolute` is ready for them.
        for entity in iter::once(top).chain(family.descendants(top)) {
            let parent = family.target(entity).and_then(|parent| nodes.get(parent));
            let base = parent.map_or_else(Transform::default, |(_, absolute)| absolute.0);
            if let Some((relative, absolute)) = nodes.get_mut(entity) {
                absolute.0 = base.then(relative.0);
                recomputed.0 += 1;
            }
        }
    }
}

schedule! { Tick { stage late { propagate } } }

world! {
    struct Scene {
        components: [Relative, Absolute],
        resources: [Recomputed],
        include: [ecs::Hierarchy],
        schedules: [Tick],
    }
}

fn at(x: f32, y: f32) -> Relative {
    Relative(Transform { x, y, scale: 1.0 })
}

struct Tank {
    hull: Entity,
    turret: Entity,
    barrel: Entity,
}

impl Scene {
    fn spawn_tank(&mut self, x: f32) -> Result<Tank, ecs::Error> {
        let [hull, turret, barrel] = [at(x, 0.0), at(0.0, 1.0), at(2.0, 0.0)].map(|part| self.spawn(part));
        self.relate(turret, hull, ChildOf)?;
        self.relate(barrel, turret, ChildOf)?;
        Ok(Tank { hull, turret, barrel })
    }

    /// Runs a tick, and returns how many entities it recomputed and where one of them is.
    fn step(&mut self, watched: Entity) -> (usize, Option<(f32, f32)>) {
        self.run::<Tick>();
        (self.resource::<Recomputed>().0, self.get::<Absolute>(watched).map(|it| (it.0.x, it.0.y)))
    }
}

fn main() -> Result<(), ecs::Error> {
    let mut scene = Scene::default();
    let tanks = (0..1000u16).map(|n| scene.spawn_tank(f32::from(n) * 10.0)).collect::<Result<Vec<_>, _>>()?;
    let Tank { hull, turret, barrel } = tanks[0];
    let report = |scene: &mut Scene, what: &str| {
        let (recomputed, position) = scene.step(barrel);
        println!("{what:24} {recomputed:4} recomputed; the barrel is at {position:?}");
    };

    report(&mut scene, "1,000 tanks spawn");
    report(&mut scene, "nothing moves");
    scene.set(hull, at(5.0, 5.0))?;
    report(&mut scene, "a hull moves");
    scene.relate(turret, tanks[1].hull, ChildOf)?;
    report(&mut scene, "its turret changes hulls");
    scene.despawn(tanks[1].hull)?;
    report(&mut scene, "that hull is destroyed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_subtrees_that_changed_are_recomputed() -> Result<(), ecs::Error> {
        let mut scene = Scene::default();
        let (tank, other) = (scene.spawn_tank(10.0)?, scene.spawn_tank(50.0)?);
        assert_eq!(scene.step(tank.barrel), (6, Some((12.0, 1.0))));
        assert_eq!(scene.step(tank.barrel), (0, Some((12.0, 1.0))));

        scene.set(tank.barrel, at(3.0, 0.0))?;
        scene.set(tank.hull, Relative(Transform { x: 20.0, y: 0.0, scale: 2.0 }))?;
        assert_eq!(scene.step(tank.barrel), (3, Some((26.0, 2.0))));

        scene.relate(tank.turret, other.hull, ChildOf)?;
        assert_eq!(scene.step(tank.barrel), (2, Some((53.0, 1.0))));
        scene.unrelate::<ChildOf>(tank.turret, other.hull)?;
        assert_eq!(scene.step(tank.barrel), (2, Some((3.0, 1.0))));
        scene.despawn(tank.turret)?;
        assert_eq!(scene.step(tank.barrel), (0, None));
        Ok(())
    }
}
