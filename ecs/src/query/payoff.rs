//! Tells when threads cost more than they save.
//!
//! A pool that has slept, as it does between frames, can take far longer to wake than one that is kept busy.

use std::time::Duration;

/// The least time that threads must save: a few times the cost of waking one that was just busy.
pub(crate) const WORTH_THREADS: Duration = Duration::from_micros(40);

/// Runs without threads once they have failed to pay. The runs that found it out are then one in forty.
pub(crate) const REST: u8 = 120;

/// How many runs on threads in a row were slower than one thread would have been.
#[derive(Clone, Copy, Default)]
pub(crate) struct Losses(u8);

impl Losses {
    /// The first run wakes the pool, and the second may meet noise.
    const TOO_MANY: u8 = 3;

    /// Counts a run that took `elapsed`, in which the threads together were `busy`. Tells whether to rest now.
    pub(crate) fn count(&mut self, elapsed: Duration, busy: Duration) -> bool {
        self.0 = if elapsed > busy + busy / 8 { self.0 % Self::TOO_MANY + 1 } else { 0 };
        self.0 == Self::TOO_MANY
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
