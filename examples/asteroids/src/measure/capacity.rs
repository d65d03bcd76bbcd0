//! The largest count that each model simulates within a frame.

use super::SEED;
use crate::models::Model;
use crate::physics::Problem;
use crate::text;
use std::array::from_fn;
use std::time::Duration;

/// Where a search stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The time that a frame's simulation may take.
    pub budget: Duration,
    /// The most spheres to try.
    pub spheres: usize,
}

/// The results for one problem.
pub struct Capacities {
    /// What was simulated.
    pub problem: Problem,
    /// The largest count of each of [`Model::ALL`].
    pub counts: [usize; 6],
}

impl Limits {
    /// A count rounded down to the three digits that a search can tell, or the limit with a `+`.
    pub(super) fn describe(self, count: usize) -> String {
        if count >= self.spheres {
            return format!("{}+", text::count(count));
        }
        let unit = 10usize.pow(count.max(1).ilog10().saturating_sub(2));
        text::count(count / unit * unit)
    }
}

/// The median of nine frames of a new simulation, after two to warm up.
pub(crate) fn frame_time(model: Model, problem: Problem, count: usize) -> Duration {
    let mut simulation = model.seeded(problem, SEED, count);
    let [_, _, mut times @ ..]: [Duration; 11] = from_fn(|_| simulation.timed_step());
    times.sort_unstable();
    times[times.len() / 2]
}

/// The largest count, to within 2%, whose `time` is within the budget; 0 if there is none.
///
/// It grows the count until a frame is too slow, in steps that shrink near the budget so that it
/// never builds a world much too large, and then bisects.
pub fn largest_count(limits: Limits, mut time: impl FnMut(usize) -> Duration) -> usize {
    let (mut fits, mut next) = (0, limits.spheres.min(64));
    let mut fails = loop {
        let taken = time(next);
        if taken > limits.budget {
            break next;
        } else if next == limits.spheres {
            return next;
        }
        let growth = limits.budget.div_duration_f64(taken).sqrt().clamp(1.25, 4.0);
        (fits, next) = (next, ((next as f64 * growth) as usize).clamp(next + 1, limits.spheres));
    };
    while fails - fits > (fits / 50).max(1) {
        let middle = fits.midpoint(fails);
        if time(middle) <= limits.budget { fits = middle } else { fails = middle }
    }
    fits
}

/// The results as a Markdown table.
pub fn table(results: &[Capacities], limits: Limits) -> String {
    let row = |label: &str, cell: &dyn Fn(&Capacities) -> String| {
        let cells: String = results.iter().map(|result| format!(" {:>16} |", cell(result))).collect();
        format!("| {label:<25} |{cells}\n")
    };
    let mut table = row("Model", &|result| result.problem.to_string());
    table += &row(&"-".repeat(25), &|_| "-".repeat(15) + ":");
    for (index, model) in Model::ALL.iter().enumerate() {
        table += &row(model.label(), &|result| limits.describe(result.counts[index]));
    }
    if results.iter().flat_map(|result| result.counts).any(|count| count >= limits.spheres) {
        table += "\n`+`: the search stopped at `--max-spheres` with time to spare.\n";
    }
    table
}
