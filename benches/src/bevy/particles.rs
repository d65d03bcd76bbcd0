//! Particles, through `Commands` and `RemovedComponents`.

use super::{Health, Position, Velocity, frame, particle, particle_bits, single_threaded, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::DT;
use crate::workload::particles::*;
use bevy_ecs::prelude::*;

#[derive(Resource, Default)]
struct Nursery(Births);

fn fly(mut query: Query<(&mut Position, &Velocity)>) {
    query.iter_mut().for_each(|(mut p, v)| p.advance(v, DT));
}

fn age(mut query: Query<(Entity, &mut Health)>, mut commands: Commands) {
    query.iter_mut().for_each(|(entity, mut health)| {
        health.hp -= 1;
        if health.hp <= 0 {
            commands.entity(entity).despawn();
        }
    });
}

/// A loop that vectorizes, for [`reap`] to follow.
fn age_in_bulk(mut query: Query<&mut Health>) {
    query.iter_mut().for_each(|mut health| health.hp -= 1);
}

fn reap(query: Query<(Entity, &Health)>, mut commands: Commands) {
    query.iter().filter(|(_, health)| health.hp <= 0).for_each(|(entity, _)| commands.entity(entity).despawn());
}

/// One pass over all three columns in place of two.
fn fly_and_age(mut query: Query<(Entity, &mut Position, &Velocity, &mut Health)>, mut commands: Commands) {
    query.iter_mut().for_each(|(entity, mut p, v, mut health)| {
        p.advance(v, DT);
        health.hp -= 1;
        if health.hp <= 0 {
            commands.entity(entity).despawn();
        }
    });
}

fn respawn(mut removed: RemovedComponents<Health>, mut nursery: ResMut<Nursery>, mut commands: Commands) {
    commands.spawn_batch(nursery.0.replace(removed.read().count()).map(particle));
}

fn setup(loops: usize) -> (World, Schedule) {
    let (mut world, mut schedule) = (spawned(COUNT, particle).0, single_threaded());
    world.init_resource::<Nursery>();
    match loops {
        1 => schedule.add_systems((fly_and_age, respawn).chain()),
        2 => schedule.add_systems((fly, age, respawn).chain()),
        _ => schedule.add_systems((fly, age_in_bulk, reap, respawn).chain()),
    };
    let mut state = (world, schedule);
    (0..WARM_TICKS).for_each(|_| frame(&mut state));
    state
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let alive: u64 = world.query::<(&Position, &Health)>().iter(world).map(|(p, h)| particle_bits(p, h)).sum();
    alive + world.resource::<Nursery>().0.deaths()
}

pub fn cases(suite: &mut Suite) {
    for (variant, loops) in [("three loops", 3), ("two loops", 2), ("one loop", 1)] {
        suite.case(PARTICLES, variant, USUAL).steady(|| setup(loops), frame, checksum);
    }
}
