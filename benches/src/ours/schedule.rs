//! Schedules on one thread and on two.

use super::{Position, Velocity, mover, run, spawned};
use crate::harness::{Suite, THREADS, USUAL};
use crate::workload::schedule::*;
use ecs::Runs;
use ecs::prelude::*;

/// `N` makes each of the hundred its own system.
#[system]
fn read_position<const N: usize>(#[read] position: &Position) {
    trivial(position.x);
}

#[system]
fn grind_position(#[write] position: &mut Position) {
    position.x = heavy(position.x);
}

#[system(parallel)]
fn grind_position_in_parallel(#[write] position: &mut Position) {
    position.x = heavy(position.x);
}

#[system]
fn grind_velocity(#[write] velocity: &mut Velocity) {
    velocity.y = heavy(velocity.y);
}

macro_rules! readers {
    ($($n:literal)*) => { schedule! { Trivial { stage read { $(read_position::<$n>),* } } } };
}
readers! {
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
    25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49
    50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74
    75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99
}

schedule! {
    Disjoint { stage grind { grind_position, grind_velocity } }
    Split { stage grind { grind_position_in_parallel } }
}

world! { struct Movers { components: [Position, Velocity], schedules: [Trivial, Disjoint, Split] } }

fn checksum(world: &mut Movers) -> u64 {
    world.query::<(&Position, &Velocity)>().iter().map(|(p, v)| heavy_bits(p.x, v.y)).sum()
}

fn on_one_and_two<S>(suite: &mut Suite, name: &'static str, entities: usize, checksum: fn(&mut Movers) -> u64)
where
    Movers: Runs<S>,
{
    for (variant, tags, threads) in [("one thread", USUAL, 1), ("two threads", USUAL | THREADS, 2)] {
        let setup = || {
            let (mut world, _) = spawned::<Movers, _>(entities, mover);
            world.set_parallel(threads > 1);
            world
        };
        suite.case(name, variant, tags).steady_in_pool(threads, setup, run::<Movers, S>, checksum);
    }
}

pub fn cases(suite: &mut Suite) {
    on_one_and_two::<Trivial>(suite, TRIVIAL, 1, |world| count_runs(|| world.run::<Trivial>()));
    on_one_and_two::<Disjoint>(suite, HEAVY_DISJOINT, HEAVY_ENTITIES, checksum);
    on_one_and_two::<Split>(suite, HEAVY_PARALLEL, HEAVY_ENTITIES, checksum);
}
