//! Drives the libraries one workload at a time, so that compared cases run close together.

use super::suite::Mode;
use super::timing::Timer;
use super::{Library, Measurement, Options, Suite};

/// Compares the checksums of the selected cases, and returns how many cases there were.
///
/// # Panics
/// If two cases of a workload disagree, as do [`time`] and [`count_memory`].
pub fn check(libraries: &[Library], options: &Options) -> usize {
    let mut suite = Suite::new(Mode::Check);
    pass(&mut suite, libraries, options, &Suite::workloads(libraries));
    suite.checked
}

/// Gives each selected case's fastest sample, in nanoseconds per operation.
pub fn time(libraries: &[Library], options: &Options) -> Vec<Measurement> {
    let workloads = Suite::workloads(libraries);
    let mut suite = Suite::new(Mode::Check);
    for _ in 0..options.rounds {
        suite.mode = Mode::Time(Box::new(Timer::new()));
        pass(&mut suite, libraries, options, &workloads);
    }
    suite.results
}

/// Gives bytes per entity for the footprint cases among `workloads`, and allocations per operation
/// for the steady ones. The global allocator must be [`counted_heap::Counting`].
pub fn count_memory(libraries: &[Library], options: &Options, workloads: &[&'static str]) -> Vec<Measurement> {
    let mut suite = Suite::new(Mode::Memory);
    pass(&mut suite, libraries, options, workloads);
    suite.results
}

fn pass(suite: &mut Suite, libraries: &[Library], options: &Options, workloads: &[&'static str]) {
    for workload in workloads.iter().filter(|workload| options.wants_workload(workload)) {
        for library in libraries.iter().filter(|library| options.wants_library(library.name)) {
            suite.run(workload, library);
        }
    }
}
