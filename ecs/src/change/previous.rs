//! Copies of values as somebody last saw them. Comparing later, instead of at each write, covers
//! every write path and needs no destructor.

#![allow(unsafe_code)]

use super::Values;
use crate::base::bits::{Bits, bit, ones};
use crate::base::blocks::{Blocks, SMALL};
use crate::base::epochs::Epochs;
use crate::component::{OwnedValue, ValueRef, ValueType};

pub(crate) struct PreviousValues {
    /// Each bit stands for a live copy in `blocks`.
    present: Bits,
    blocks: Blocks,
    of: &'static ValueType,
    epochs: Epochs,
}

impl PreviousValues {
    pub(crate) fn new(of: &'static ValueType) -> Self {
        let blocks = Blocks::new(of.layout(), of.size() > SMALL);
        Self { present: Bits::default(), blocks, of, epochs: Epochs::default() }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<ValueRef<'_>> {
        // SAFETY: a present copy is in a block with memory, and only `&mut self` changes it.
        self.present.has(index).then(|| unsafe { ValueRef::at(self.blocks.slot(index, self.of.size()), self.of) })
    }

    /// Whether there is a copy for `index` that equals `value` in a part.
    #[inline]
    pub(crate) fn matches(&self, index: usize, value: ValueRef<'_>, part: usize) -> bool {
        self.get(index).is_some_and(|copy| copy.same_part(value, part))
    }

    #[inline(always)]
    pub(crate) fn record(&mut self, index: usize, value: ValueRef<'_>) {
        if self.of.needs_drop() {
            self.remove(index);
        }
        let start = self.blocks.obtain_slots(index / 64, bit(index), &self.present);
        // SAFETY: the slot has memory, and holds nothing that needs a drop.
        unsafe { value.clone_to(start.add(index % 64 * self.of.size()), self.of) };
        self.present.insert(index);
        self.epochs.touch(index / 64);
    }

    /// Records the values at those of the indices that have one.
    pub(crate) fn record_all<'a>(&mut self, values: impl Values<'a>, indices: impl Iterator<Item = usize>) {
        indices.for_each(
            #[inline(always)]
            |index| _ = values.get(index).map(|value| self.record(index, value)),
        );
    }

    pub(crate) fn remove(&mut self, index: usize) {
        if self.present.has(index) {
            self.present.remove(index);
            self.epochs.touch(index / 64);
            // SAFETY: the copy was live, and without its bit nothing else drops it.
            drop(unsafe { OwnedValue::at(self.blocks.slot(index, self.of.size()), self.of) });
        }
    }

    pub(crate) fn clear(&mut self) {
        while let Some(index) = self.of.needs_drop().then(|| self.present.first()).flatten() {
            self.remove(index);
        }
        self.present.clear();
        self.epochs.touch_all();
    }

    pub(crate) fn copy_from(&mut self, other: &Self, is_inert: bool) {
        let used = other.present.summarized_blocks();
        let blocks = used.max(self.present.summarized_blocks());
        let stale = self.epochs.begin(blocks, is_inert.then_some((&other.epochs, used)));
        for block in stale.blocks(blocks) {
            for index in ones(self.present.word(block) | other.present.word(block)).map(|bit| block * 64 + bit) {
                match other.get(index) {
                    Some(copy) => self.record(index, copy),
                    None => self.remove(index),
                }
            }
        }
        self.epochs.finish(stale);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.epochs = Epochs::default();
        self.present.truncate(self.present.used_blocks());
        self.blocks.shrink_to(self.present.blocks(), self.present.words());
    }

    pub(crate) fn bytes(&self) -> usize {
        self.present.bytes() + self.blocks.bytes() + self.epochs.bytes()
    }
}

impl Drop for PreviousValues {
    fn drop(&mut self) {
        self.clear();
    }
}
