//! This project's library, through its public API. Each workload has a world that lists what it needs.

mod access;
mod battle;
mod delta;
mod detectors;
mod index;
mod iteration;
mod observers;
mod pairs;
mod particles;
mod played;
mod relations;
mod replication;
mod rollback;
mod schedule;
mod snapshot;
mod states;
mod structure;

use crate::harness::Suite;
use crate::workload::components::{components, markers};
use ecs::prelude::*;
use ecs::{Has, Runs};

components!([#[derive(Component, serde::Serialize)]]);
markers!([#[derive(Component)]]);

pub fn cases(suite: &mut Suite) {
    battle::cases(suite);
    played::cases(suite);
    delta::cases(suite);
    detectors::cases(suite);
    iteration::cases(suite);
    structure::cases(suite);
    access::cases(suite);
    schedule::cases(suite);
    states::cases(suite);
    pairs::cases(suite);
    particles::cases(suite);
    relations::cases(suite);
    replication::cases(suite);
    observers::cases(suite);
    snapshot::cases(suite);
    rollback::cases(suite);
    index::cases(suite);
}

/// A world that stays on one thread, with `n` entities.
fn spawned<W: World + Default, B: Bundle<W>>(n: usize, bundle: impl Fn(usize) -> B) -> (W, Vec<Entity>) {
    let mut world = W::default();
    world.set_parallel(false);
    let ids = world.spawn_batch((0..n).map(bundle));
    (world, ids)
}

fn run<W: Runs<S>, S>(world: &mut W) {
    world.run::<S>();
}

fn sum<W: Has<Position>>(world: &mut W) -> u64 {
    world.query::<&Position>().iter().map(Position::bits).sum()
}

fn sum_data<W: Has<Data>>(world: &mut W) -> u64 {
    world.query::<&Data>().iter().map(Data::bits).sum()
}
