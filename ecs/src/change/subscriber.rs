//! One follower of a column's changes: a filter of a system, or a reader of deltas.

#![forbid(unsafe_code)]

use super::{PreviousValues, Values};
use crate::base::bits::{Bits, Marks, bit, ones};

/// Whose state a subscriber or a stream's reader is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Part of the world's future: copied, hashed and saved.
    Simulation,
    /// Belongs to a view that has run.
    View,
    /// Belongs to a view that has not run, and retains nothing.
    Asleep,
}

/// What a subscriber looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// Insertions.
    Added,
    /// Changes to a part: 0 is the whole value, and tracked fields count from 1.
    Changed(usize),
}

/// A schedule, and the first slot of one of its systems.
pub(super) type SystemId = (usize, usize);

pub(crate) struct ChangeSubscriber {
    /// What it was handed since it last looked. Only the entities that still have a value count.
    pub(crate) pending: Marks,
    pub(crate) watch: Watch,
    pub(crate) role: Role,
    /// The values as of its last look, if they are compared.
    pub(crate) previous: Option<PreviousValues>,
    /// Identifies its system if that also writes the component, since it must not see its own writes.
    pub(crate) writer: Option<SystemId>,
    /// Whether its query is not shown disabled entities.
    pub(crate) passes_by_disabled: bool,
}

impl ChangeSubscriber {
    /// The entities of `word` in a block whose values are as this subscriber last saw them.
    #[cfg(feature = "serde")]
    pub(crate) fn unchanged<'a>(&self, values: impl Values<'a>, block: usize, word: u64) -> u64 {
        let (Some(previous), Watch::Changed(part)) = (&self.previous, self.watch) else { return 0 };
        unchanged(previous, part, values, block, word)
    }

    /// Starts a look: what compares equal is no longer pending.
    #[inline]
    pub(crate) fn begin<'a>(&mut self, values: impl Values<'a>) {
        if let (Some(previous), Watch::Changed(part)) = (&self.previous, self.watch) {
            self.pending.discard(|block, word| unchanged(previous, part, values, block, word));
        }
    }

    /// Ends a look: all that was pending has been seen.
    #[inline]
    pub(crate) fn end<'a>(&mut self, values: impl Values<'a>) {
        if let Some(previous) = &mut self.previous {
            previous.record_all(values, self.pending.indices());
        }
        self.pending.clear();
    }

    /// The same, but what it was not shown of disabled entities stays pending until they are enabled.
    #[cold]
    pub(crate) fn end_beside<'a>(&mut self, values: impl Values<'a>, disabled: &Bits) {
        if let Some(previous) = &mut self.previous {
            previous.record_all(values, self.pending.indices().filter(|&index| !disabled.has(index)));
        }
        self.pending.discard(|block, word| word & !(disabled.word(block) & values.present().word(block)));
    }

    /// Makes every value pending, as for the first run of a view.
    pub(crate) fn start_over<'a>(&mut self, values: impl Values<'a>) {
        self.role = Role::View;
        self.pending.set_to(values.present());
        self.previous.iter_mut().for_each(PreviousValues::clear);
    }
}

#[inline(always)]
fn unchanged<'a>(previous: &PreviousValues, part: usize, values: impl Values<'a>, block: usize, word: u64) -> u64 {
    let mut same = 0;
    for index in ones(word).map(|bit| block * 64 + bit) {
        if previous.get(index).zip(values.get(index)).is_some_and(|(copy, value)| copy.same_part(value, part)) {
            same |= bit(index);
        }
    }
    same
}
