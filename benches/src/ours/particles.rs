//! Particles, through `Commands` and `Removed`.

use super::{Health, Position, Velocity, particle, particle_bits, run, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::DT;
use crate::workload::particles::*;
use ecs::prelude::*;

#[system]
fn fly(#[write] position: &mut Position, #[read] velocity: &Velocity) {
    position.advance(velocity, DT);
}

#[system]
fn age(#[write] health: &mut Health) {
    health.hp -= 1;
}

#[system]
fn reap(entity: Entity, #[read] health: &Health, mut commands: Commands<Particles>) {
    if health.hp <= 0 {
        commands.despawn(entity);
    }
}

#[system]
fn respawn(mut removed: Removed<Health>, mut births: ResMut<Births>, mut commands: Commands<Particles>) {
    births.replace(removed.read().count()).for_each(|serial| commands.spawn(particle(serial)));
}

schedule! {
    Tick {
        stage live { fly, age -> reap }
        stage replace { respawn }
    }
}

world! { struct Particles { components: [Position, Velocity, Health], resources: [Births], schedules: [Tick] } }

fn setup() -> Particles {
    let (mut world, _) = spawned::<Particles, _>(COUNT, particle);
    (0..WARM_TICKS).for_each(|_| world.run::<Tick>());
    world
}

fn checksum(world: &mut Particles) -> u64 {
    let alive: u64 = world.query::<(&Position, &Health)>().iter().map(|(p, h)| particle_bits(p, h)).sum();
    alive + world.resource::<Births>().deaths()
}

pub fn cases(suite: &mut Suite) {
    suite.case(PARTICLES, "systems", USUAL).steady(setup, run::<_, Tick>, checksum);
}
