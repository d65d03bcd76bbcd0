//! Decides whether a loop is worth threads, and shares its spans out among them.
//! Unsafe code relies on no position being run twice.

#![forbid(unsafe_code)]

use super::cost_model::{Losses, REST, WORTH_THREADS};
use super::pool::{self, Panic, lock};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::vec::Vec;

/// Long enough for cold caches not to mislead the estimate.
const PROBE: Duration = Duration::from_micros(2);
/// Long enough to hide the cost of taking a batch.
const BATCH_TIME: Duration = Duration::from_micros(4);

/// Runs on threads before a loop is timed again.
const TRUSTED_RUNS: u8 = 8;
/// By what factor a resting loop must grow to try threads again. A probe on cold caches is rough.
const OUTGROWN: u32 = 4;

/// The spans of a loop, at ascending positions with 64 to a span.
pub(crate) trait Splittable: Sync {
    /// Takes up to `len` pieces off the front of a range, and returns how many there were. A piece is a span, or a
    /// part of one if the loop has a fine grain.
    fn skip(&self, range: &mut Range<u64>, len: usize) -> usize;

    /// How many times longer than other loops it must be for threads to pay.
    fn handicap(&self) -> u32 {
        1
    }
}

/// Whether a range has more than `count` spans.
fn exceeds(source: &dyn Splittable, range: &Range<u64>, count: usize) -> bool {
    source.skip(&mut range.clone(), count.saturating_add(1)) > count
}

/// How threads lately did on each loop. It affects no result.
#[derive(Default)]
pub(crate) struct LoopHistory(Mutex<Vec<Verdict>>);

#[derive(Clone, Copy, Default)]
struct Verdict {
    /// Tells the loop from others.
    key: usize,
    batch_len: usize,
    /// How many more runs may start on threads without a probe.
    trusted: u8,
    /// The time that the last probe foresaw.
    estimate: Duration,
    losses: Losses,
    /// For how many more runs the loop goes to threads only if it has outgrown `estimate`.
    resting: u8,
}

impl LoopHistory {
    /// Applies `change` to the verdict on a loop, if it was ever worth threads.
    fn update<R>(&self, key: usize, change: impl FnOnce(&mut Verdict) -> R) -> Option<R> {
        lock(&self.0).iter_mut().find(|it| it.key == key).map(change)
    }

    /// A good batch length, if the loop is worth threads. It may run the first spans of `range` to find out.
    pub(crate) fn decide(
        &self,
        key: usize,
        source: &dyn Splittable,
        range: &mut Range<u64>,
        run: &mut dyn FnMut(Range<u64>),
    ) -> Option<usize> {
        if !exceeds(source, range, 1) {
            return None;
        }
        let count_run = |it: &mut Verdict| {
            let (trusted, resting) = (it.trusted.saturating_sub(1), it.resting.saturating_sub(1));
            core::mem::replace(it, Verdict { trusted, resting, ..*it })
        };
        let last = self.update(key, count_run).unwrap_or_default();
        // Half of the batches that were worth it, so that a loop over few changes stays where it is.
        let enough = (WORTH_THREADS.as_nanos() / BATCH_TIME.as_nanos() / 2) as usize;
        if last.trusted > 0 && exceeds(source, range, last.batch_len * enough) {
            return Some(last.batch_len);
        }
        let least = if last.resting > 0 { last.estimate * OUTGROWN } else { WORTH_THREADS * source.handicap() };
        let (batch_len, estimate) = probe(source, range, least, run)?;
        let mut verdicts = lock(&self.0);
        verdicts.retain(|it| it.key != key);
        verdicts.push(Verdict { key, batch_len, trusted: TRUSTED_RUNS, estimate, losses: last.losses, resting: 0 });
        Some(batch_len)
    }

    /// Runs a range on the current pool, and gives `merge` the parts in its order. That includes what was gathered
    /// before a panic, which then goes on.
    pub(crate) fn gather<P: Default + Send>(
        &self,
        key: usize,
        source: &dyn Splittable,
        range: Range<u64>,
        batch_len: usize,
        run: &(dyn Fn(Range<u64>, &mut P) + Sync),
        merge: &mut dyn FnMut(P),
    ) {
        let (parts, start) = (Mutex::new(Vec::new()), Instant::now());
        let outcome = share(source, range, batch_len, &|claim| {
            let mut part = scopeguard::guard((claim.start, P::default()), |part| {
                if size_of::<P>() > 0 {
                    lock(&parts).push(part);
                }
            });
            run(claim, &mut part.1);
        });
        let outcome = outcome.map(|busy| self.judge(key, start.elapsed(), busy));
        let mut parts = core::mem::take(&mut *lock(&parts));
        parts.sort_unstable_by_key(|&(start, _)| start);
        parts.into_iter().for_each(|(_, part)| merge(part));
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }

    fn judge(&self, key: usize, elapsed: Duration, busy: Duration) {
        self.update(key, |it| {
            if it.losses.count(elapsed, busy) {
                (it.trusted, it.resting) = (0, REST);
            }
        });
    }
}

/// Runs the first spans here. If the rest would take more than `least`, returns a good batch length and that time.
fn probe(
    source: &dyn Splittable,
    range: &mut Range<u64>,
    least: Duration,
    run: &mut dyn FnMut(Range<u64>),
) -> Option<(usize, Duration)> {
    let (start, mut done) = (Instant::now(), 0);
    loop {
        let (first, round) = (range.start, (done * 3).max(1));
        let len = source.skip(range, round);
        run(first..range.start);
        if len < round {
            return None;
        }
        done += len;
        let elapsed = start.elapsed();
        if elapsed >= PROBE {
            let spans_in = |time: Duration| (time.as_nanos() * done as u128 / elapsed.as_nanos()).max(1) as usize;
            let worth_it = exceeds(source, range, spans_in(least)) && rayon::current_num_threads() > 1;
            let estimate = || elapsed.mul_f64(source.skip(&mut range.clone(), usize::MAX) as f64 / done as f64);
            return worth_it.then(|| (spans_in(BATCH_TIME), estimate()));
        }
    }
}

/// The positions that one thread starts on. It has cache lines of its own, so that a claim does not
/// disturb another thread.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
}

impl Share {
    /// Takes some spans off the front: up to two batch lengths, and fewer towards the end, so that
    /// the threads finish together.
    fn claim(&self, source: &dyn Splittable, batch_len: usize) -> Option<Range<u64>> {
        let mut start = self.next.load(Relaxed);
        while start < self.end {
            let half = ((self.end - start) / 128) as usize;
            let mut rest = start..self.end;
            if source.skip(&mut rest, half.clamp(batch_len.div_ceil(4), batch_len.saturating_mul(2))) == 0 {
                break;
            }
            match self.next.compare_exchange(start, rest.start, Relaxed, Relaxed) {
                Ok(_) => return Some(start..rest.start),
                Err(later) => start = later,
            }
        }
        None
    }
}

/// Each thread starts on a share of its own, which its cache may still hold from the last tick, and
/// then helps with the others. The shares have equal numbers of spans, which need not all match.
/// Returns the sum of the threads' times.
fn share(
    source: &dyn Splittable,
    range: Range<u64>,
    batch_len: usize,
    run: &(dyn Fn(Range<u64>) + Sync),
) -> Result<Duration, Panic> {
    let threads = rayon::current_num_threads();
    let (first, spans) = (range.start / 64, range.end / 64 - range.start / 64);
    // The other threads start later, by about the time of this many spans.
    let lead = (batch_len as u64 / 3).min(spans);
    let cut = |nth: usize| match nth {
        0 => range.start,
        _ => (first + lead + ((spans - lead) * nth as u64).div_ceil(threads as u64)) * 64,
    };
    let shares: Vec<_> = (0..threads).map(|nth| Share { next: AtomicU64::new(cut(nth)), end: cut(nth + 1) }).collect();
    let busy = AtomicU64::new(0);
    #[cfg(feature = "inspect")]
    let task = crate::base::probe::Task::current();
    let work = |own: usize| {
        #[cfg(feature = "inspect")]
        let _timing = task.as_ref().filter(|_| own > 0).map(|task| task.clone().start());
        let start = Instant::now();
        for share in shares[own..].iter().chain(&shares[..own]) {
            while let Some(claim) = share.claim(source, batch_len) {
                run(claim);
            }
        }
        busy.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    };
    pool::scope(|scope| {
        (1..threads).for_each(|own| scope.spawn(move |_| work(own)));
        work(0);
    })?;
    Ok(Duration::from_nanos(busy.into_inner()))
}
