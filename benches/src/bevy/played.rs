//! The scenes, each as a schedule.

use super::battle::*;
use super::{frame, single_threaded};
use crate::harness::{Suite, USUAL};
use crate::workload::played::{Kind, Scene, populate, scenes};
use crate::workload::{DT, battle::bits};
use bevy_ecs::prelude::*;

fn for_loop(mut query: Query<(&mut Position, &Velocity)>) {
    for (mut position, velocity) in &mut query {
        position.advance(velocity, DT);
    }
}

fn settle(mut query: Query<(&mut Cargo, &Position)>) {
    query.iter_mut().for_each(|(mut cargo, position)| cargo.settle(position));
}

fn setup(scene: Scene) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), single_threaded());
    macro_rules! call {
        (spawn, $bundle:expr) => {
            world.spawn($bundle).id()
        };
        (insert, $id:expr, $bundle:expr) => {
            _ = world.entity_mut($id).insert($bundle)
        };
        (despawn, $id:expr) => {
            assert!(world.despawn($id))
        };
    }
    populate!(scene, call);
    world.insert_resource(Step(DT));
    match scene.kind {
        Kind::Chain => schedule.add_systems((advance::<()>, drag, confine, rest, cool).chain()),
        Kind::ForLoop => schedule.add_systems(for_loop),
        Kind::Tagged => schedule.add_systems(advance::<With<Flying>>),
        Kind::Steering => schedule.add_systems(steer),
        Kind::Survivors | Kind::Assembled => schedule.add_systems(advance::<()>),
        Kind::Laden => schedule.add_systems(settle),
    };
    (world, schedule)
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let movers: u64 = world.query::<(&Position, &Velocity)>().iter(world).map(|(p, v)| p.bits() + bits(v.x)).sum();
    let energies: u64 = world.query::<&Energy>().iter(world).map(|it| bits(it.0)).sum();
    movers + energies + world.query::<&Cargo>().iter(world).map(Cargo::bits).sum::<u64>()
}

pub fn cases(suite: &mut Suite) {
    for scene in scenes() {
        suite.case(scene.name, "systems", USUAL).steady(|| setup(scene), frame, checksum);
    }
}
