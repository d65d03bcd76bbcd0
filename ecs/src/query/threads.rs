//! Decides whether a loop is worth threads, and runs it on them.

use super::supply::{Batch, Source};
use crate::schedule::WORTH_THREADS;
use std::boxed::Box;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::vec::Vec;

/// Long enough for cold caches not to mislead the estimate.
const PROBE: Duration = Duration::from_micros(2);
/// Long enough to hide the cost of taking a batch.
const BATCH_TIME: Duration = Duration::from_micros(4);

/// Runs on threads before a loop is timed again.
const TRUSTED_RUNS: u8 = 8;

/// The number of a share, and of a batch within it.
type Order = (usize, usize);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The loops that were lately worth threads, which need not start alone again. It affects no result.
#[derive(Default)]
pub(crate) struct Verdicts(Mutex<Vec<Verdict>>);

struct Verdict {
    /// Tells the loop from others.
    key: usize,
    batch_len: usize,
    /// How many more runs may rely on it.
    runs: u8,
}

impl Verdicts {
    /// A good batch length, if the loop is worth threads. It may run the first spans to find out.
    pub(super) fn decide(&self, key: usize, source: &mut dyn Source, run: &dyn Fn(Batch)) -> Option<usize> {
        if !source.exceeds(1) {
            return None;
        }
        let remembered = lock(&self.0).iter_mut().find(|it| it.key == key && it.runs > 0).map(|it| {
            it.runs -= 1;
            it.batch_len
        });
        // Half of the batches that were worth it, so that a loop over few changes stays where it is.
        let enough = (WORTH_THREADS.as_nanos() / BATCH_TIME.as_nanos() / 2) as usize;
        if remembered.is_some_and(|batch_len| source.exceeds(batch_len * enough)) {
            return remembered;
        }
        let batch_len = probe(source, run)?;
        let mut verdicts = lock(&self.0);
        verdicts.retain(|it| it.key != key);
        verdicts.push(Verdict { key, batch_len, runs: TRUSTED_RUNS });
        Some(batch_len)
    }
}

/// Runs the first spans here. If the rest is worth threads, returns a good batch length.
fn probe(source: &mut dyn Source, run: &dyn Fn(Batch)) -> Option<usize> {
    let (start, mut done) = (Instant::now(), 0);
    loop {
        let mut round = (done * 3).max(1);
        while round > 0 {
            let batch = source.take(round)?;
            run(batch);
            let len = batch.spans.count_ones() as usize;
            (done, round) = (done + len, round - len);
        }
        let elapsed = start.elapsed();
        if elapsed >= PROBE {
            let spans_in = |time: Duration| (time.as_nanos() * done as u128 / elapsed.as_nanos()) as usize;
            let worth_it = source.exceeds(spans_in(WORTH_THREADS).max(1)) && rayon::current_num_threads() > 1;
            return worth_it.then(|| spans_in(BATCH_TIME).max(1));
        }
    }
}

/// Runs the remaining spans on the current pool, and returns the parts in the order of the spans.
pub(super) fn gather<P: Default + Send>(
    source: Box<dyn Source + '_>,
    batch_len: usize,
    run: &(dyn Fn(Batch, &mut P) + Sync),
) -> Vec<(Order, P)> {
    let parts = Mutex::new(Vec::new());
    share(source, batch_len, &|order, batch| {
        let mut part = P::default();
        run(batch, &mut part);
        if size_of::<P>() > 0 {
            lock(&parts).push((order, part));
        }
    });
    let mut parts = core::mem::take(&mut *lock(&parts));
    parts.sort_unstable_by_key(|&(order, _)| order);
    parts
}

/// Each thread starts on a share of its own, which its cache may still hold from the last tick, and
/// then helps with the others.
fn share(mut source: Box<dyn Source + '_>, batch_len: usize, run: &(dyn Fn(Order, Batch) + Sync)) {
    let threads = rayon::current_num_threads();
    let mut shares = Vec::with_capacity(threads);
    for count in (2..=threads).rev() {
        let rest = source.keep_share(count);
        shares.push(Mutex::new((0, core::mem::replace(&mut source, rest))));
    }
    shares.push(Mutex::new((0, source)));
    let work = |own: usize| {
        for share in (own..threads).chain(0..own) {
            loop {
                let (number, batch) = {
                    let (taken, source) = &mut *lock(&shares[share]);
                    *taken += 1;
                    (*taken, source.take(batch_len))
                };
                let Some(batch) = batch else { break };
                run((share, number), batch);
            }
        }
    };
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|own| scope.spawn(move |_| work(own)));
        work(0);
    });
}
