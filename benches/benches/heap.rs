//! Counts heap bytes per entity and allocations per tick. It is a binary of its own so that the
//! counting allocator slows no timed case.

use ecs_benches::harness::{self, Options};
use ecs_benches::report::{self, Unit};
use ecs_benches::workload::delta::DETECTORS_HEAP;
use ecs_benches::{LIBRARIES, targets};

#[global_allocator]
static ALLOCATOR: counted_heap::Counting = counted_heap::Counting;

fn main() {
    let options = Options::from_args(LIBRARIES);
    for (targets, without_target, unit) in [
        (targets::HEAP, Some(DETECTORS_HEAP), Unit::BytesPerEntity),
        (targets::ALLOCATIONS, None, Unit::AllocationsPerTick),
    ] {
        let workloads: Vec<_> = targets.iter().map(|target| target.workload).chain(without_target).collect();
        let results = harness::count_memory(LIBRARIES, &options, &workloads);
        if !results.is_empty() {
            let rows = report::rows(targets, &results);
            println!("{}\n{}", report::case_table(&results, unit), report::ratio_table(&rows, unit));
        }
    }
}
