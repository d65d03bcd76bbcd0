//! Systems as direct calls, and threads through rayon.

use super::{Columns, Position, Velocity, movers};
use crate::harness::{Suite, THREADS, TUNED};
use crate::workload::schedule::*;
use crate::workload::states::{IDLE_STAGE, IDLE_SYSTEMS, Phase, runs};
use rayon::prelude::*;

fn run_trivial((positions, _): &mut Columns) {
    (0..SYSTEMS).for_each(|_| positions.iter().for_each(|p| trivial(p.x)));
}

fn run_if_playing((phase, world): &mut (Phase, Columns)) {
    if *phase == Phase::Playing {
        run_trivial(world);
    }
}

fn runs_by_phase(game: &mut (Phase, Columns)) -> u64 {
    let [before, playing, after] = [Phase::Menu, Phase::Playing, Phase::Menu].map(|phase| {
        game.0 = phase;
        count_runs(|| run_if_playing(game))
    });
    runs(before + after, playing)
}

fn grind_positions(positions: &mut [Position]) {
    positions.iter_mut().for_each(|p| p.x = heavy(p.x));
}

fn grind_velocities(velocities: &mut [Velocity]) {
    velocities.iter_mut().for_each(|v| v.y = heavy(v.y));
}

fn checksum((p, v): &mut Columns) -> u64 {
    p.iter().zip(v).map(|(p, v)| heavy_bits(p.x, v.y)).sum()
}

pub fn cases(suite: &mut Suite) {
    suite.case(TRIVIAL, "loop", TUNED).steady(|| movers(1), run_trivial, |world| count_runs(|| run_trivial(world)));
    for name in [IDLE_STAGE, IDLE_SYSTEMS] {
        suite.case(name, "one test", TUNED).steady(|| (Phase::Menu, movers(1)), run_if_playing, runs_by_phase);
    }
    for (variant, threads, tags) in [("one thread", 1, TUNED), ("two threads", 2, TUNED | THREADS)] {
        suite.case(HEAVY_DISJOINT, variant, tags).steady_in_pool(
            threads,
            || movers(HEAVY_ENTITIES),
            |(p, v)| _ = rayon::join(|| grind_positions(p), || grind_velocities(v)),
            checksum,
        );
        suite.case(HEAVY_PARALLEL, variant, tags).steady_in_pool(
            threads,
            || movers(HEAVY_ENTITIES),
            |(p, _)| p.par_chunks_mut(256).for_each(grind_positions),
            checksum,
        );
    }
}
