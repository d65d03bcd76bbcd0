//! Versions and stamps. A write only sets its mark; the table books the marks before the next
//! write to the same entity and before the tick advances, and a reader adds a mark not yet booked.

#![forbid(unsafe_code)]

use super::{PreviousValues, Values};
use crate::base::bits::Marks;
use crate::base::epochs::{Dated, Epochs};
use crate::component::{ComponentInfo, Tracking, ValueRef};
use alloc::vec::Vec;

pub(crate) struct VersionTable {
    tracking: Tracking,
    /// `parts()` numbers per entity index. They outlive the component, so a version never repeats.
    pub(crate) versions: Vec<u64>,
    pub(crate) stamps: Vec<u64>,
    /// The values as last booked, if any part is compared.
    pub(crate) previous: Option<PreviousValues>,
    /// The tick that unbooked marks belong to.
    pub(crate) tick: u64,
    /// What a version of zero counts on from.
    pub(crate) floor: u64,
    /// Of the versions and stamps.
    epochs: Epochs,
}

fn next_version(version: u64, floor: u64) -> u64 {
    if version == 0 { floor } else { version }.wrapping_add(1)
}

impl VersionTable {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        let tracking = info.tracking;
        let previous = (tracking.compare || tracking.fields > 0).then(|| PreviousValues::new(&info.value));
        Self {
            tracking,
            versions: Vec::new(),
            stamps: Vec::new(),
            previous,
            tick: 0,
            floor: 0,
            epochs: Epochs::default(),
        }
    }

    /// The whole value, and each tracked field.
    pub(crate) fn parts(&self) -> usize {
        self.tracking.fields + 1
    }

    fn differs(&self, index: usize, value: ValueRef<'_>, part: usize) -> bool {
        !self.tracking.compares(part) || !self.previous.as_ref().is_some_and(|it| it.matches(index, value, part))
    }

    #[inline(never)]
    fn is_unbooked<'a>(&self, values: impl Values<'a>, index: usize, part: usize) -> bool {
        values.get(index).is_some_and(|value| self.differs(index, value, part))
    }

    pub(super) fn book<'a>(&mut self, values: impl Values<'a>, marks: &Marks) {
        let parts = self.parts();
        let len = values.present().blocks() * 64 * parts;
        for (numbers, kept) in
            [(&mut self.versions, self.tracking.versioned), (&mut self.stamps, self.tracking.stamped)]
        {
            if kept && numbers.len() < len {
                numbers.resize(len, 0);
            }
        }
        if self.epochs.are_kept() {
            marks.pages().for_each(|(page, blocks)| self.epochs.touch_page(page, blocks));
        }
        for (index, value) in values.at(marks.indices()) {
            for part in 0..parts {
                if self.differs(index, value, part) {
                    if let Some(version) = self.versions.get_mut(index * parts + part) {
                        *version = next_version(*version, self.floor);
                    }
                    if let Some(stamp) = self.stamps.get_mut(index * parts + part) {
                        *stamp = self.tick;
                    }
                }
            }
            if let Some(previous) = &mut self.previous {
                previous.record(index, value);
            }
        }
    }

    /// Version and stamp of a part of the value at `index`; zero for the one that is not kept. `marks` are those
    /// that were not booked.
    #[inline(always)]
    pub(crate) fn read<'a>(&self, values: impl Values<'a>, marks: &Marks, index: usize, part: usize) -> (u64, u64) {
        let booked = |numbers: &[u64]| numbers.get(index * self.parts() + part).copied().unwrap_or(0);
        if marks.has(index) && self.is_unbooked(values, index, part) {
            (next_version(booked(&self.versions), self.floor), self.tick)
        } else {
            (booked(&self.versions), booked(&self.stamps))
        }
    }

    pub(crate) fn dated(&self) -> Dated<'_> {
        (&self.epochs, self.versions.len().max(self.stamps.len()).div_ceil(64 * self.parts()))
    }

    pub(super) fn copy_from(&mut self, other: &Self, is_inert: bool) {
        let stale = self.epochs.begin(0, Some(other.dated()));
        stale.copy(&mut self.versions, &other.versions, 64 * other.parts());
        stale.copy(&mut self.stamps, &other.stamps, 64 * other.parts());
        self.epochs.finish(stale);
        (self.tick, self.floor) = (other.tick, other.floor);
        if let (Some(ours), Some(theirs)) = (&mut self.previous, &other.previous) {
            ours.copy_from(theirs, is_inert);
        }
    }

    /// Zeroes the numbers of a block, and returns its highest version.
    pub(crate) fn forget(&mut self, block: usize) -> u64 {
        self.epochs.touch(block);
        let len = 64 * self.parts();
        let take = |numbers: &mut [u64]| numbers.iter_mut().skip(block * len).take(len).map(core::mem::take).max();
        take(&mut self.stamps);
        take(&mut self.versions).unwrap_or(0)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.epochs = Epochs::default();
        for numbers in [&mut self.versions, &mut self.stamps] {
            numbers.truncate(numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1));
            numbers.shrink_to_fit();
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.versions.capacity() + self.stamps.capacity()) * 8
            + self.epochs.bytes()
            + self.previous.as_ref().map_or(0, PreviousValues::bytes)
    }
}
