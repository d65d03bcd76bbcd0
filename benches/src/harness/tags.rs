//! The forms a case can have. Targets choose cases by these.

use std::ops::BitOr;

/// A set of forms; combine them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tags(u16);

/// No form at all.
pub const NO_TAGS: Tags = Tags(0);
/// Written the way the library's manual shows.
pub const USUAL: Tags = Tags(1);
/// Tuned by hand, over raw columns or ticks.
pub const TUNED: Tags = Tags(1 << 1);
/// A callback inside each write, with no deduplication, in place of a change filter.
pub const PUSH: Tags = Tags(1 << 2);
/// Finds changes through a `Changed` filter.
pub const CHANGED: Tags = Tags(1 << 3);
/// Loops with Bevy's `for_each`.
pub const FOR_EACH: Tags = Tags(1 << 4);
/// A peer's loop that leaves no record of its writes.
pub const UNTRACKED: Tags = Tags(1 << 5);
/// The components are in an owning group.
pub const GROUPED: Tags = Tags(1 << 6);
/// The components are interleaved in one record.
pub const SECTOR: Tags = Tags(1 << 7);
/// Runs on two threads.
pub const THREADS: Tags = Tags(1 << 8);
/// The library cannot add a component to a live entity.
pub const FIXED: Tags = Tags(1 << 9);
/// Components are `split`, or a stage is `#[fused]`.
pub const HINTED: Tags = Tags(1 << 10);

impl Tags {
    /// The forms in either set: `|` for constants.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether every form of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any form of `other` is in this set.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}
