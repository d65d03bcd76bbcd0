//! Finds out whether a system's masked loop pays.
//!
//! Nothing tells a program whether the optimizer has vectorized a body, and a masked loop that is not vectorized is
//! several times slower than going bit by bit. So a system now and then times each way for a run. All ways call the
//! body for the same entities, so the clock decides no result.

#![forbid(unsafe_code)]

use super::lock::SpinLock;
use super::width::{Masks, Width};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicUsize, Ordering::Relaxed};

/// How many matches a block needs to be masked. The first way masks none.
const WAYS: [u8; 3] = [0, 12, 1];
const ROUNDS: usize = 2;
/// The runs between two trials, which double for as long as one way keeps winning.
const REST: core::ops::RangeInclusive<u16> = 32..=1024;
/// Below this many nanoseconds, a run is too short to time.
const SHORTEST: usize = 500;

/// What one system has found. Only that system uses it, in its turn.
#[derive(Default)]
pub(crate) struct Tuner {
    least: AtomicU8,
    resting: AtomicU16,
    trial: SpinLock<Trial>,
}

#[derive(Default)]
struct Trial {
    /// How many runs it has timed or left out.
    done: usize,
    /// The least time of each way so far.
    times: [usize; WAYS.len()],
    /// The way that won the last trial, and the rest that followed.
    last: (usize, u16),
}

impl Trial {
    fn way(&self) -> usize {
        self.done % WAYS.len()
    }

    /// Counts the time of a run. If that ends the trial, returns the winner and its rest.
    fn count(&mut self, nanos: usize) -> Option<(usize, u16)> {
        let (way, is_first) = (self.way(), self.done < WAYS.len());
        self.times[way] = if is_first { nanos } else { nanos.min(self.times[way]) };
        self.done += 1;
        // A way that has lost clearly is not tried again.
        while self.done > WAYS.len() && self.times[self.way()] / 3 > self.times[0] / 2 {
            self.done += 1;
        }
        let winner = if self.times[0] < SHORTEST {
            0
        } else if self.done >= ROUNDS * WAYS.len() {
            (0..WAYS.len()).min_by_key(|&way| self.times[way])?
        } else {
            return None;
        };
        let rest = if (winner == 0) == (self.last.0 == 0) { self.last.1 * 2 } else { 0 };
        (self.done, self.last) = (0, (winner, rest.clamp(*REST.start(), *REST.end())));
        Some(self.last)
    }
}

/// The way in which one run of a system goes.
#[derive(Default)]
pub(crate) struct Attempt<'a> {
    pub(crate) masks: Option<Masks>,
    /// Who waits for its time.
    tuner: Option<&'a Tuner>,
    nanos: AtomicUsize,
}

impl Tuner {
    #[inline]
    pub(crate) fn attempt(&self, width: Width) -> Attempt<'_> {
        let (least, tuner) = match self.resting.load(Relaxed) {
            _ if width.wide().is_none() => (0, None),
            0 => (self.next_way(), Some(self)),
            left => {
                self.resting.store(left - 1, Relaxed);
                (self.least.load(Relaxed), None)
            }
        };
        Attempt { masks: width.masks(least).filter(|_| least > 0), tuner, nanos: AtomicUsize::new(0) }
    }

    #[cold]
    fn next_way(&self) -> u8 {
        WAYS[self.trial.lock().way()]
    }

    #[cold]
    fn count(&self, nanos: usize) {
        if let Some((winner, rest)) = self.trial.lock().count(nanos) {
            self.least.store(WAYS[winner], Relaxed);
            self.resting.store(rest, Relaxed);
        }
    }
}

impl Attempt<'_> {
    /// Comes before a part of the run, on any thread.
    #[inline(always)]
    pub(crate) fn start(&self) {
        if self.tuner.is_some() {
            self.add_clock(usize::MAX);
        }
    }

    /// Comes after that part.
    #[inline(always)]
    pub(crate) fn stop(&self) {
        if self.tuner.is_some() {
            self.add_clock(1);
        }
    }

    /// Comes after a run that no panic cut short.
    #[inline(always)]
    pub(crate) fn finish(&self) {
        if let Some(tuner) = self.tuner {
            tuner.count(self.nanos.load(Relaxed));
        }
    }

    /// The sums wrap, and are right once each start has its stop.
    #[cold]
    fn add_clock(&self, sign: usize) {
        self.nanos.fetch_add(clock().wrapping_mul(sign), Relaxed);
    }
}

/// Nanoseconds since some moment. Only a target with masks asks.
fn clock() -> usize {
    #[cfg(feature = "std")]
    {
        static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
        START.elapsed().as_nanos() as usize
    }
    #[cfg(not(feature = "std"))]
    0
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    /// The ways that one trial runs, and its outcome.
    fn play(trial: &mut Trial, times: [usize; 3]) -> (Vec<usize>, (usize, u16)) {
        let mut ways = Vec::new();
        loop {
            ways.push(trial.way());
            if let Some(outcome) = trial.count(times[trial.way()]) {
                return (ways, outcome);
            }
        }
    }

    #[test]
    fn the_fastest_way_wins_and_rests_longer_each_time() {
        let mut trial = Trial::default();
        assert_eq!(play(&mut trial, [9000, 2000, 3000]), ([0, 1, 2, 0, 1, 2].into(), (1, 32)));
        assert_eq!(play(&mut trial, [9000, 3000, 2000]).1, (2, 64));
        assert_eq!(play(&mut trial, [9000, 9500, 50_000]), ([0, 1, 2, 0, 1].into(), (0, 32)));
        assert_eq!(play(&mut trial, [9000, 50_000, 50_000]), ([0, 1, 2, 0].into(), (0, 64)));
        assert_eq!(play(&mut trial, [100, 0, 0]), ([0].into(), (0, 128)));
    }
}
