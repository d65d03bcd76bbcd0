//! What a world keeps from one checksum to the next.

use super::column::ColumnMemo;
use super::hashes::Hashes;
use super::output::Output;
use crate::base::epochs::{Dated, Epochs};
use crate::change::Derived;
use crate::state::serial::StatePart;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Memo {
    /// By id.
    pub(super) columns: Vec<Option<Box<ColumnMemo>>>,
    /// The versions and stamps of components.
    pub(super) numbers: BTreeMap<(StatePart, usize), NumbersMemo>,
    /// The sections that are hashed as a whole, each with a number that stands for its contents, and its hash.
    pub(super) sections: BTreeMap<(StatePart, &'static str), (u64, Option<u64>)>,
}

impl Derived for Memo {
    fn bytes(&self) -> usize {
        let columns: usize = self.columns.iter().flatten().map(|column| column.bytes()).sum();
        columns + self.numbers.values().map(|it| it.epochs.bytes() + it.hashes.bytes()).sum::<usize>()
    }
}

/// A table without the zeros at its end.
pub(super) fn trimmed(numbers: &[u64]) -> &[u64] {
    &numbers[..numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1)]
}

#[derive(Default)]
pub(super) struct NumbersMemo {
    epochs: Epochs,
    hashes: Hashes,
}

impl NumbersMemo {
    /// Gives the open section, which has no bytes yet, the hash of a table with `width` numbers for each entity index.
    pub(super) fn hash(&mut self, out: &mut Output, numbers: &[u64], width: usize, dated: Dated<'_>) {
        let (stale, before) = (self.epochs.begin(0, Some(dated)), self.hashes.len / 8);
        let reach = stale.ranges(64 * width, numbers.len()).last().map_or(0, |range| range.end);
        let numbers = trimmed(&numbers[..reach.max(before).min(numbers.len())]);
        let (len, common) = (numbers.len(), numbers.len().min(before));
        let changes = stale.ranges(64 * width, common).chain((len != before).then_some(common..len));
        out.hash_changes(
            &mut self.hashes,
            len * 8,
            &mut changes.map(|it| it.start * 8..it.end * 8),
            &mut |out, _, bytes| {
                out.passed = bytes.start;
                out.write_run(&numbers[bytes.start / 8..bytes.end / 8]);
            },
        );
        out.hash = self.hashes.finish(out.width, None);
        self.epochs.finish(stale);
    }
}
