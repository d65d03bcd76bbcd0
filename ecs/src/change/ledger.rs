//! Versions and stamps. A write only sets its mark; the ledger books the marks before the next
//! write to the same entity and before the tick advances, and a reader adds a mark not yet booked.

use super::Shadow;
use crate::bits::Marks;
use crate::storage::{ColumnView, ComponentInfo, Tracking};
use alloc::vec::Vec;

pub(crate) struct Ledger {
    tracking: Tracking,
    /// `parts()` numbers per entity index. They outlive the component, so a version never repeats.
    pub(crate) versions: Vec<u64>,
    pub(crate) stamps: Vec<u64>,
    /// The values as last booked, if any part is compared.
    pub(crate) shadow: Option<Shadow>,
    /// The tick that unbooked marks belong to.
    pub(crate) tick: u64,
    /// What a version of zero counts on from.
    pub(crate) floor: u64,
}

fn next_version(version: u64, floor: u64) -> u64 {
    if version == 0 { floor } else { version }.wrapping_add(1)
}

impl Ledger {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        let tracking = info.tracking;
        let shadow = (tracking.compare || tracking.fields > 0).then(|| Shadow::new(info));
        Self { tracking, versions: Vec::new(), stamps: Vec::new(), shadow, tick: 0, floor: 0 }
    }

    /// The whole value, and each tracked field.
    pub(crate) fn parts(&self) -> usize {
        self.tracking.fields + 1
    }

    /// # Safety
    /// `value` is the live value at `index`.
    unsafe fn differs(&self, index: usize, value: *const u8, part: usize) -> bool {
        // SAFETY: same contract.
        !self.tracking.compares(part)
            || !self.shadow.as_ref().is_some_and(|shadow| unsafe { shadow.matches(index, value, part) })
    }

    /// # Safety
    /// `view` is this ledger's column, and nothing writes its values meanwhile.
    pub(crate) unsafe fn book(&mut self, view: ColumnView<'_>, marks: &Marks) {
        let parts = self.parts();
        let len = view.column.present.blocks() * 64 * parts;
        for (numbers, kept) in
            [(&mut self.versions, self.tracking.versioned), (&mut self.stamps, self.tracking.stamped)]
        {
            if kept && numbers.len() < len {
                numbers.resize(len, 0);
            }
        }
        for index in marks.indices().filter(|&index| view.column.present.has(index)) {
            // SAFETY: the value is present.
            unsafe {
                let value = view.locate_bytes(index);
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
                if let Some(shadow) = &mut self.shadow {
                    shadow.record(index, value);
                }
            }
        }
    }

    /// Version and stamp of a part; zero for the one that is not kept.
    ///
    /// # Safety
    /// `view` is this ledger's column and has a value at `index`, which nothing writes meanwhile.
    pub(crate) unsafe fn read(&self, view: ColumnView<'_>, marks: &Marks, index: usize, part: usize) -> (u64, u64) {
        let booked = |numbers: &[u64]| numbers.get(index * self.parts() + part).copied().unwrap_or(0);
        // SAFETY: the value is present.
        if marks.has(index) && unsafe { self.differs(index, view.locate_bytes(index), part) } {
            (next_version(booked(&self.versions), self.floor), self.tick)
        } else {
            (booked(&self.versions), booked(&self.stamps))
        }
    }

    /// # Safety
    /// Both belong to the same component.
    pub(crate) unsafe fn copy_from(&mut self, other: &Self) {
        self.versions.clone_from(&other.versions);
        self.stamps.clone_from(&other.stamps);
        (self.tick, self.floor) = (other.tick, other.floor);
        if let (Some(ours), Some(theirs)) = (&mut self.shadow, &other.shadow) {
            // SAFETY: same contract.
            unsafe { ours.copy_from(theirs) };
        }
    }

    /// Zeroes the numbers of a block, and returns its highest version.
    pub(crate) fn forget(&mut self, block: usize) -> u64 {
        let len = 64 * self.parts();
        let take = |numbers: &mut [u64]| numbers.iter_mut().skip(block * len).take(len).map(core::mem::take).max();
        take(&mut self.stamps);
        take(&mut self.versions).unwrap_or(0)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for numbers in [&mut self.versions, &mut self.stamps] {
            numbers.truncate(numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1));
            numbers.shrink_to_fit();
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.versions.capacity() + self.stamps.capacity()) * 8 + self.shadow.as_ref().map_or(0, Shadow::bytes)
    }
}
