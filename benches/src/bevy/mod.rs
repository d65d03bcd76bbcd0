//! bevy_ecs. Queries are cached `QueryState`s; schedules are single-threaded unless tagged otherwise.

mod battle;
mod delta;
mod iteration;
mod observers;
mod pairs;
mod particles;
mod played;
mod relations;
mod rollback;
mod schedule;
mod states;
mod structure;

use crate::harness::Suite;
use crate::workload::components::{components, markers};
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;

components!([#[derive(Component)]]);
markers!([#[derive(Component)]]);

pub fn cases(suite: &mut Suite) {
    battle::cases(suite);
    played::cases(suite);
    delta::cases(suite);
    iteration::cases(suite);
    structure::cases(suite);
    schedule::cases(suite);
    states::cases(suite);
    pairs::cases(suite);
    particles::cases(suite);
    relations::cases(suite);
    rollback::cases(suite);
    observers::cases(suite);
}

fn single_threaded() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule
}

/// One frame, as an `App` runs it: without `clear_trackers`, removals would pile up.
fn frame((world, schedule): &mut (World, Schedule)) {
    schedule.run(world);
    world.clear_trackers();
}

fn spawned<B: Bundle<Effect: NoBundleEffect>>(n: usize, bundle: fn(usize) -> B) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..n).map(bundle)).collect();
    (world, ids)
}

fn sum(world: &mut World) -> u64 {
    world.query::<&Position>().iter(world).map(Position::bits).sum()
}

fn sum_data(world: &mut World) -> u64 {
    world.query::<&Data>().iter(world).map(Data::bits).sum()
}
