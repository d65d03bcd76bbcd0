//! Bevy has no snapshots, so a rollback copies each component out and back in.

use super::*;
use crate::harness::{TUNED, USUAL};
use crate::workload::rollback::*;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashMap;

/// The copies of one component at one frame.
trait Copies<T>: Default {
    fn save(&mut self, values: impl Iterator<Item = (Entity, T)>);
    fn load(&self, nth: usize, entity: Entity) -> T;
}

/// By id, as bevy_ggrs keeps them, which holds when entities come and go. Here the map's memory is used again.
impl<T: Copy> Copies<T> for EntityHashMap<T> {
    fn save(&mut self, values: impl Iterator<Item = (Entity, T)>) {
        self.clear();
        self.extend(values);
    }

    fn load(&self, _: usize, entity: Entity) -> T {
        self[&entity]
    }
}

/// In the order of the query, which holds only while no entity or component comes or goes.
impl<T: Copy> Copies<T> for Vec<T> {
    fn save(&mut self, values: impl Iterator<Item = (Entity, T)>) {
        self.clear();
        values.for_each(|(_, value)| self.push(value));
    }

    fn load(&self, nth: usize, _: Entity) -> T {
        self[nth]
    }
}

struct Ring<T: Component<Mutability = Mutable>, C> {
    query: QueryState<(Entity, &'static mut T)>,
    frames: [C; FRAMES + 1],
}

impl<T: Component<Mutability = Mutable> + Copy, C: Copies<T>> Ring<T, C> {
    fn new(world: &mut World) -> Self {
        let mut ring = Self { query: world.query(), frames: Default::default() };
        ring.save(world, 0);
        ring
    }

    fn save(&mut self, world: &World, frame: usize) {
        self.frames[frame].save(self.query.iter(world).map(|(entity, value)| (entity, *value)));
    }

    fn load(&mut self, world: &mut World) {
        let all = self.query.iter_mut(world).enumerate();
        all.for_each(|(nth, (entity, mut value))| *value = self.frames[0].load(nth, entity));
    }
}

fn replay<P: Copies<Position>, V: Copies<Velocity>>(case: crate::harness::Case<'_>, change: Change) {
    case.steady(
        || {
            let (mut world, ids) = spawned(PLAYED, mover);
            (Ring::<_, P>::new(&mut world), Ring::<_, V>::new(&mut world), change.of(&ids), world)
        },
        |(positions, velocities, changing, world)| {
            positions.load(world);
            velocities.load(world);
            for frame in 1..=FRAMES {
                let mut all = positions.query.query_mut(&mut *world);
                match changing {
                    None => all.iter_mut().for_each(|(_, mut p)| p.y += 1.0),
                    Some(ids) => ids.iter().for_each(|&id| all.get_mut(id).unwrap().1.y += 1.0),
                }
                positions.save(world, frame);
                velocities.save(world, frame);
            }
        },
        |(.., world)| sum(world),
    );
}

pub fn cases(suite: &mut Suite) {
    for (name, change) in REPLAY {
        replay::<EntityHashMap<_>, EntityHashMap<_>>(suite.case(name, "maps by id", USUAL), change);
        replay::<Vec<_>, Vec<_>>(suite.case(name, "lists in order", TUNED), change);
    }
}
