//! The two executors, and `par_iter`.

use super::{Position, Velocity, mover, single_threaded, spawned};
use crate::harness::{Suite, THREADS, USUAL};
use crate::workload::schedule::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::MultiThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

fn two_threads() -> Schedule {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(2).build());
    let mut schedule = Schedule::default();
    schedule.set_executor(MultiThreadedExecutor::new());
    schedule
}

fn read_positions(query: Query<&Position>) {
    query.iter().for_each(|p| trivial(p.x));
}

fn grind_positions(mut query: Query<&mut Position>) {
    query.iter_mut().for_each(|mut p| p.x = heavy(p.x));
}

fn grind_positions_in_parallel(mut query: Query<&mut Position>) {
    query.par_iter_mut().for_each(|mut p| p.x = heavy(p.x));
}

fn grind_velocities(mut query: Query<&mut Velocity>) {
    query.iter_mut().for_each(|mut v| v.y = heavy(v.y));
}

fn run((world, schedule): &mut (World, Schedule)) {
    schedule.run(world);
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    world.query::<(&Position, &Velocity)>().iter(world).map(|(p, v)| heavy_bits(p.x, v.y)).sum()
}

pub fn cases(suite: &mut Suite) {
    for (variant, tags, threaded) in [("one thread", USUAL, false), ("two threads", USUAL | THREADS, true)] {
        let setup = |entities, add: &dyn Fn(&mut Schedule)| {
            let mut schedule = if threaded { two_threads() } else { single_threaded() };
            add(&mut schedule);
            (spawned(entities, mover).0, schedule)
        };
        suite.case(TRIVIAL, variant, tags).steady(
            || setup(1, &|schedule| (0..SYSTEMS).for_each(|_| _ = schedule.add_systems(read_positions))),
            run,
            |state| count_runs(|| run(state)),
        );
        suite.case(HEAVY_DISJOINT, variant, tags).steady(
            || setup(HEAVY_ENTITIES, &|schedule| _ = schedule.add_systems((grind_positions, grind_velocities))),
            run,
            checksum,
        );
        let add = |schedule: &mut Schedule| {
            if threaded {
                schedule.add_systems(grind_positions_in_parallel);
            } else {
                schedule.add_systems(grind_positions);
            }
        };
        suite.case(HEAVY_PARALLEL, variant, tags).steady(|| setup(HEAVY_ENTITIES, &add), run, checksum);
    }
}
