//! The scenes.

use super::battle::*;
use crate::harness::{Suite, USUAL};
use crate::workload::played::{Kind, LADEN, LADEN_HEAP, Scene, populate, scenes};
use crate::workload::{DT, battle::bits};
use hecs::{With, World};

fn setup(scene: Scene) -> World {
    let mut world = World::new();
    macro_rules! call {
        (spawn, $bundle:expr) => {
            world.spawn($bundle)
        };
        (insert, $id:expr, $bundle:expr) => {
            world.insert($id, $bundle).unwrap()
        };
        (despawn, $id:expr) => {
            world.despawn($id).unwrap()
        };
    }
    populate!(scene, call);
    world
}

fn chain(world: &mut World) {
    advance::<(&mut Position, &Velocity)>(world);
    each::<&mut Velocity>(world, |velocity| velocity.drag());
    each::<&mut Position>(world, |position| position.confine());
    each::<(&mut Energy, &Velocity)>(world, |(energy, velocity)| energy.rest(velocity));
    each::<&mut Cooldown>(world, |cooldown| cooldown.cool());
}

fn for_loop(world: &mut World) {
    for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
        position.advance(velocity, DT);
    }
}

fn checksum(world: &mut World) -> u64 {
    let mut sum = 0;
    each::<(&Position, &Velocity)>(world, |(position, velocity)| sum += position.bits() + bits(velocity.x));
    each::<&Energy>(world, |energy| sum += bits(energy.0));
    each::<&Cargo>(world, |cargo| sum += cargo.bits());
    sum
}

pub fn cases(suite: &mut Suite) {
    for scene in scenes() {
        let op: fn(&mut World) = match scene.kind {
            Kind::Chain => chain,
            Kind::ForLoop => for_loop,
            Kind::Tagged => advance::<With<(&mut Position, &Velocity), &Flying>>,
            Kind::Steering => steer,
            Kind::Survivors | Kind::Assembled => advance::<(&mut Position, &Velocity)>,
            Kind::Laden => |world| each::<(&mut Cargo, &Position)>(world, |(cargo, position)| cargo.settle(position)),
        };
        suite.case(scene.name, "loops", USUAL).steady(|| setup(scene), op, checksum);
    }
    suite.case(LADEN_HEAP, "tables", USUAL).footprint(LADEN.entities, || setup(LADEN), checksum);
}
