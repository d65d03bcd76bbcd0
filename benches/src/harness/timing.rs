//! Sampling, through criterion.

use criterion::{Criterion, SamplingMode};
use std::time::Duration;

const SAMPLES: usize = 20;
const WARM_UP: Duration = Duration::from_millis(20);
const MEASUREMENT: Duration = Duration::from_millis(160);
/// Just over the least that criterion takes without a warning. Only minima reach the report.
const RESAMPLES: usize = 1001;

pub(super) struct Timer(Criterion);

impl Timer {
    pub fn new() -> Self {
        let criterion = Criterion::default()
            .sample_size(SAMPLES)
            .warm_up_time(WARM_UP)
            .measurement_time(MEASUREMENT)
            .nresamples(RESAMPLES)
            .without_plots()
            // A baseline that is never saved: times from another run are not comparable.
            .retain_baseline("none".to_owned(), false);
        Self(criterion)
    }

    /// Nanoseconds per operation in the fastest sample. `batch` times the given number of operations.
    pub fn fastest(&mut self, workload: &str, case: &str, batch: &mut dyn FnMut(u64) -> Duration) -> f64 {
        let mut batches = Vec::new();
        self.0.benchmark_group(workload).sampling_mode(SamplingMode::Flat).bench_function(case, |bencher| {
            bencher.iter_custom(|ops| {
                let elapsed = batch(ops);
                batches.push(elapsed.as_nanos() as f64 / ops as f64);
                elapsed
            });
        });
        // The batches before the samples are the warm-up.
        batches.into_iter().rev().take(SAMPLES).fold(f64::INFINITY, f64::min)
    }
}
