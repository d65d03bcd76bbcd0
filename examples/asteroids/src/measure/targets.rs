//! The full ECS against the arrays at fixed counts, and the ratios that it aims for.

use super::SEED;
use crate::models::Model;
use crate::physics::{Law, Problem};
use crate::text;
use std::time::Duration;

/// The ECS may take this many times as long as the tuned arrays.
const TUNED_ALLOWANCE: f64 = 1.1;

/// A problem at a fixed count.
#[derive(Clone, Copy)]
pub struct Case {
    problem: Problem,
    count: usize,
    /// How many frames a model runs in a row: enough to get its data into the caches.
    burst: usize,
    /// How many times as fast as the plain arrays the ECS should be, on two cores.
    speedup: f64,
}

impl Case {
    /// Movement at 100,000 spheres, and gravity at 4,000.
    pub fn both(law: Law) -> [Self; 2] {
        [
            Self { problem: Problem::Movement, count: 100_000, burst: 50, speedup: 1.5 },
            Self { problem: Problem::Gravity(law), count: 4000, burst: 2, speedup: 6.0 },
        ]
    }

    /// The fastest frame of each of [`Model::ALL`]. They take turns, so that a slow spell hits all alike.
    pub(crate) fn minima(self, rounds: usize, mut after_round: impl FnMut()) -> [Duration; 6] {
        let mut simulations = Model::ALL.map(|model| model.seeded(self.problem, SEED, self.count));
        let mut minima = [Duration::MAX; 6];
        for _ in 0..rounds {
            for (simulation, minimum) in simulations.iter_mut().zip(&mut minima) {
                *minimum = (0..self.burst).map(|_| simulation.timed_step()).fold(*minimum, Duration::min);
            }
            after_round();
        }
        minima
    }

    /// A Markdown table of the times of [`Model::ALL`], and a verdict on each of the two targets.
    pub fn report(self, times: [Duration; 6]) -> String {
        let [_, _, plain, _, ecs, tuned] = times;
        let mut report = format!("{}, {} spheres\n\n", self.problem, text::count(self.count));
        report += "| Model                     |      Frame | Speed |\n";
        report += "| ------------------------- | ---------: | ----: |\n";
        for (model, time) in Model::ALL.iter().zip(times) {
            let (label, speed) = (model.label(), plain.div_duration_f64(time));
            report += &format!("| {label:<25} | {:>10} | {speed:>4.2}x |\n", text::time(time));
        }
        let verdict = |met| if met { "met" } else { "MISSED" };
        let (speed, cost) = (plain.div_duration_f64(ecs), ecs.div_duration_f64(tuned));
        let (fast, close) = (verdict(speed >= self.speedup), verdict(cost <= TUNED_ALLOWANCE));
        format!(
            "{report}\nECS speed over the plain arrays: {speed:.2}x (target at least {:.2}x: {fast})\n\
             ECS time over the tuned arrays:  {cost:.2}x (target at most {TUNED_ALLOWANCE:.2}x: {close})\n",
            self.speedup
        )
    }
}
