//! What the executor does about the systems that a condition skips, as the planner works it out.

#![forbid(unsafe_code)]

use super::Planned;
use super::set::Set;
use crate::base::message::repeat;

/// Fewer steps than this are skipped faster one by one.
const SHORTEST_JUMP: usize = 4;

impl<const STEPS: usize, const WORDS: usize> Planned<STEPS, WORDS> {
    /// Tells each condition how far its failure lets the executor jump.
    pub(super) const fn find_jumps(&mut self) {
        repeat!(at in 0, self.len => {
            if self.steps[at].branch.is_none() || self.steps[at].verdict as usize != at {
                continue;
            }
            let mut end = at + 1;
            while end < self.len && Set(self.guards[end]).has(at) {
                end += 1;
            }
            // The first step of a fused run also runs the others, so it is jumped over only if they all are.
            repeat!(step in at + 1, end => {
                if self.steps[step].fused_end > end {
                    end = step;
                    break;
                }
            });
            if end - at > SHORTEST_JUMP {
                self.steps[at].skips_to = end as u16;
            }
        });
    }

    /// Marks the ends of the stages that have a step under an `else discard`.
    pub(super) const fn find_discards(&mut self) {
        let (mut discarding, mut first) = (Set::<WORDS>::EMPTY, None);
        repeat!(at in 0, self.len => {
            let (step, guards) = (&mut self.steps[at], Set(self.guards[at]));
            if first.is_none() && guards.minus(&guards.minus(&discarding)).first().is_some() {
                first = Some(at as u16);
            }
            if matches!(step.branch, Some(branch) if branch.discards) {
                discarding = discarding.with(at);
            }
            if step.ends_stage {
                step.discards_from = first.take();
            }
        });
        self.discarding = discarding.0;
    }
}
