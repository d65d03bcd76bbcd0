//! Tells when threads cost more than they save.
//!
//! A pool that has slept, as it does between frames, can take far longer to wake than one that is kept busy.

#![forbid(unsafe_code)]

use std::time::{Duration, Instant};

/// The least time that threads must save: a few times the cost of waking one that was just busy.
pub(super) const WORTH_THREADS: Duration = Duration::from_micros(40);

/// Runs without threads once they have failed to pay. The runs that found it out are then one in forty.
pub(super) const REST: u8 = 120;

/// How many runs on threads in a row were slower than one thread would have been.
#[derive(Clone, Copy, Default)]
pub(super) struct Losses(u8);

impl Losses {
    /// The first run wakes the pool, and the second may meet noise.
    const TOO_MANY: u8 = 3;

    /// Counts a run that took `elapsed`, in which the threads together were `busy`. Tells whether to rest now.
    pub(super) fn count(&mut self, elapsed: Duration, busy: Duration) -> bool {
        self.0 = if elapsed > busy + busy / 8 { self.0 % Self::TOO_MANY + 1 } else { 0 };
        self.0 == Self::TOO_MANY
    }
}

/// Where a run of systems that may overlap is run. It starts on the calling thread, and is timed now and then. If it
/// is slow it moves to the pool, and stays there for as long as that saves time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    untimed_runs: u8,
    on_threads: bool,
    losses: Losses,
}

impl Pace {
    /// Runs between two timings on the calling thread. The period is prime, so as not to miss every tick of a
    /// system that runs every few ticks.
    const UNTIMED_RUNS: u8 = 16;

    /// Counts a run, and tells whether it is for [`Pace::run`]. After a panic there, the next one is too.
    #[inline(always)]
    pub(crate) fn is_due(&mut self) -> bool {
        let due = self.untimed_runs == 0;
        self.untimed_runs = self.untimed_runs.saturating_sub(1);
        due
    }

    /// Calls `run`, with whether to use the pool, and returns the pace from then on. On the pool, `run` returns the
    /// time of all systems and that of their longest chain.
    pub(crate) fn run(mut self, threads: bool, run: impl FnOnce(bool) -> Option<(Duration, Duration)>) -> Self {
        let start = (super::HAS_CLOCK && threads).then(Instant::now);
        // Asking for the size of the global pool starts it, so that waits until there is work for it.
        let times = run(self.on_threads && start.is_some() && rayon::current_num_threads() > 1);
        let elapsed = start.map_or(Duration::ZERO, |start| start.elapsed());
        let (at_stake, rests) = match times {
            Some((busy, longest_chain)) => (busy - longest_chain, self.losses.count(elapsed, busy)),
            None => (elapsed, false),
        };
        self.on_threads = at_stake >= WORTH_THREADS && !rests;
        self.untimed_runs = match (self.on_threads, rests) {
            (true, _) => 0,
            (false, true) => REST,
            (false, false) => Self::UNTIMED_RUNS,
        };
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_three_losses_in_a_row_bring_a_rest() {
        let mut losses = Losses::default();
        let elapsed = [300, 300, 60, 300, 110, 300, 300, 300, 300, 300, 300];
        let rests = elapsed.map(|it| losses.count(Duration::from_micros(it), Duration::from_micros(100)));
        assert!((0..rests.len()).filter(|&run| rests[run]).eq([7, 10]));
    }
}
