//! How a library declares its cases, and what running one means.

use super::Tags;
use super::timing::Timer;
use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Operations that a steady case runs before its checksum is taken.
pub const CHECKED_OPS: usize = 5;
/// Operations that let buffers reach their size, and then operations whose allocations are counted.
const COUNTED_OPS: u64 = 200;

/// One contender.
pub struct Library {
    /// Its name in filters, targets and tables.
    pub name: &'static str,
    /// Declares its cases. Called once per workload, so all real work belongs in the cases' closures.
    pub cases: fn(&mut Suite),
}

/// The result of one case.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// What was done.
    pub workload: &'static str,
    /// Who did it.
    pub library: &'static str,
    /// Which of the library's ways this is.
    pub variant: &'static str,
    /// The forms of that way.
    pub tags: Tags,
    /// Nanoseconds, bytes or allocations; less is better.
    pub value: f64,
}

impl Measurement {
    /// The library and its variant, as tables show them.
    pub fn name(&self) -> String {
        format!("{} {}", self.library, self.variant)
    }
}

pub(super) enum Mode {
    List(Vec<&'static str>),
    Check,
    Time(Box<Timer>),
    Memory,
}

/// Receives a library's cases, and runs those of the current workload.
pub struct Suite {
    pub(super) mode: Mode,
    pub(super) results: Vec<Measurement>,
    pub(super) checked: usize,
    workload: &'static str,
    library: &'static str,
    /// Each workload's first checksum, and the case that gave it.
    checksums: HashMap<&'static str, (u64, String)>,
}

impl Suite {
    pub(super) fn new(mode: Mode) -> Self {
        Self { mode, results: Vec::new(), checked: 0, workload: "", library: "", checksums: HashMap::new() }
    }

    /// The name of every workload that has a case, in order of declaration.
    pub fn workloads(libraries: &[Library]) -> Vec<&'static str> {
        let mut suite = Self::new(Mode::List(Vec::new()));
        libraries.iter().for_each(|library| (library.cases)(&mut suite));
        let Mode::List(names) = suite.mode else { unreachable!("cases cannot change the mode") };
        names
    }

    pub(super) fn run(&mut self, workload: &'static str, library: &Library) {
        (self.workload, self.library) = (workload, library.name);
        (library.cases)(self);
    }

    /// Starts a case. `variant` tells it from the library's other cases of the same workload.
    pub fn case(&mut self, workload: &'static str, variant: &'static str, tags: Tags) -> Case<'_> {
        if let Mode::List(names) = &mut self.mode
            && !names.contains(&workload)
        {
            names.push(workload);
        }
        let result = Measurement { workload, library: self.library, variant, tags, value: f64::NAN };
        Case { suite: self, result }
    }
}

/// A named case that still needs its code. The workload's documentation says which method to call.
#[must_use = "a case does nothing until it is given its code"]
pub struct Case<'a> {
    suite: &'a mut Suite,
    result: Measurement,
}

impl Case<'_> {
    /// Measures `op` repeated on one long-lived state. The checksum follows [`CHECKED_OPS`] of them.
    pub fn steady<S>(self, setup: impl FnOnce() -> S, op: impl Fn(&mut S), checksum: impl FnOnce(&mut S) -> u64) {
        self.batches(setup, |state, ops| repeat(&op, state, ops), checksum);
    }

    /// Like [`steady`](Self::steady), but `op` runs inside a rayon pool of `threads` threads.
    /// Entering the pool is not timed.
    pub fn steady_in_pool<S: Send>(
        self,
        threads: usize,
        setup: impl FnOnce() -> S,
        op: impl Fn(&mut S) + Sync,
        checksum: impl FnOnce(&mut S) -> u64,
    ) {
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
        self.batches(
            || (pool(), setup()),
            |(pool, state), ops| pool.install(|| repeat(&op, state, ops)),
            |(_, state)| checksum(state),
        );
    }

    /// Measures `add` followed by `remove`. `sum` is the checksum after `add`, and zero after `remove`.
    pub fn round_trip<S>(
        self,
        setup: impl FnOnce() -> S,
        add: impl Fn(&mut S),
        remove: impl Fn(&mut S),
        sum: impl Fn(&mut S) -> u64,
    ) {
        let (workload, library) = (self.result.workload, self.result.library);
        let op = |state: &mut S| {
            call(&add, state);
            call(&remove, state);
        };
        self.steady(setup, op, |state| {
            call(&add, state);
            let added = sum(state);
            call(&remove, state);
            assert_eq!(sum(state), 0, "{workload}: {library} left components behind");
            added
        });
    }

    /// Measures `op` once per fresh state; the checksum follows one. Setup and drop are not timed.
    pub fn fresh<S>(mut self, setup: impl Fn() -> S, op: impl Fn(&mut S), checksum: impl FnOnce(&mut S) -> u64) {
        if !self.is_due() {
            return;
        }
        let mut state = setup();
        call(&op, &mut state);
        self.verify(checksum(&mut state));
        drop(state);
        self.measure(&mut |ops| (0..ops).map(|_| repeat(&op, &mut setup(), 1)).sum());
    }

    /// Measures the heap bytes, per entity, that the result of `build` holds. Never timed.
    pub fn footprint<S>(mut self, entities: usize, build: impl FnOnce() -> S, checksum: impl FnOnce(&mut S) -> u64) {
        if !self.is_due() || !matches!(self.suite.mode, Mode::Memory) {
            return;
        }
        let before = counted_heap::held_by_all();
        let mut state = black_box(build());
        let bytes = counted_heap::held_by_all() - before;
        self.verify(checksum(&mut state));
        self.record(bytes as f64 / entities as f64);
    }

    fn batches<S>(
        mut self,
        setup: impl FnOnce() -> S,
        batch: impl Fn(&mut S, u64) -> Duration,
        checksum: impl FnOnce(&mut S) -> u64,
    ) {
        if !self.is_due() {
            return;
        }
        let mut state = setup();
        batch(&mut state, CHECKED_OPS as u64);
        self.verify(checksum(&mut state));
        self.measure(&mut |ops| batch(&mut state, ops));
    }

    fn is_due(&self) -> bool {
        self.result.workload == self.suite.workload
    }

    fn verify(&mut self, checksum: u64) {
        let (workload, name) = (self.result.workload, self.result.name());
        let (expected, first) = self.suite.checksums.entry(workload).or_insert_with(|| (checksum, name.clone()));
        assert_eq!(checksum, *expected, "{workload}: the checksum of `{name}` differs from that of `{first}`");
        self.suite.checked += 1;
    }

    fn measure(self, batch: &mut dyn FnMut(u64) -> Duration) {
        let value = match &mut self.suite.mode {
            Mode::List(_) | Mode::Check => return,
            Mode::Time(timer) => timer.fastest(self.result.workload, &self.result.name(), batch),
            Mode::Memory => {
                batch(COUNTED_OPS);
                let before = counted_heap::allocations_by_all();
                batch(COUNTED_OPS);
                (counted_heap::allocations_by_all() - before) as f64 / COUNTED_OPS as f64
            }
        };
        self.record(value);
    }

    /// Keeps the least value of all rounds.
    fn record(self, value: f64) {
        let key = |case: &Measurement| (case.workload, case.library, case.variant);
        match self.suite.results.iter_mut().find(|earlier| key(earlier) == key(&self.result)) {
            Some(earlier) => earlier.value = earlier.value.min(value),
            None => self.suite.results.push(Measurement { value, ..self.result }),
        }
    }
}

fn repeat<S>(op: &impl Fn(&mut S), state: &mut S, ops: u64) -> Duration {
    let start = Instant::now();
    (0..ops).for_each(|_| call(op, state));
    start.elapsed()
}

/// Each operation is compiled on its own and cannot be merged with its next repetition.
#[inline(never)]
fn call<S>(op: &impl Fn(&mut S), state: &mut S) {
    op(black_box(state));
}
