//! Those who keep something that is worked out from a column: indexes and checksums.
//!
//! Unlike a subscriber, a follower is no part of the world's state, hears of removals and restores too, and can
//! join through a shared world.

#![forbid(unsafe_code)]

use crate::base::bits::{Marks, bit};
use crate::base::cell::Erasable;
use crate::base::epochs::Stale;
use crate::base::lock::SpinLock;
use alloc::vec::Vec;
use core::any::Any;

/// What a follower keeps.
pub trait Derived: Any + Send + Sync {
    /// Its memory, without what the user's values own.
    fn bytes(&self) -> usize;
}

impl Erasable for dyn Derived {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// What one follower has yet to hear of.
#[derive(Default)]
struct Unseen {
    marks: Marks,
    /// Whether `marks` have every change since its last look.
    is_complete: bool,
    /// Whether a pin in the column's sector makes it start over.
    minds_pins: bool,
}

/// The followers of one column.
#[derive(Default)]
pub(crate) struct Followers(SpinLock<Vec<Unseen>>);

/// A follower's own end. It belongs to one column of one world.
#[derive(Default)]
pub(crate) struct Follower {
    position: Option<usize>,
    marks: Marks,
    /// Whether it worked off its last look without a panic.
    is_done: bool,
    minds_pins: bool,
}

impl Followers {
    fn listening(&mut self) -> impl Iterator<Item = &mut Marks> {
        self.0.get_mut().iter_mut().filter(|it| it.is_complete).map(|it| &mut it.marks)
    }

    pub(super) fn tell(&mut self, marks: &Marks) {
        self.listening().for_each(|ours| ours.union(marks));
    }

    /// Tells them of the blocks below `end` that a copy has overwritten.
    pub(crate) fn tell_stale(&mut self, stale: &Stale, end: usize) {
        for marks in self.listening() {
            marks.grow(end);
            stale.blocks(end).for_each(|block| marks.add(block, u64::MAX));
        }
    }

    /// Tells them of the single values below block `end` that a copy has overwritten.
    pub(crate) fn tell_listed(&mut self, indices: &[u32], end: usize) {
        for marks in self.listening() {
            marks.grow(end);
            indices.iter().for_each(|&index| marks.add(index as usize / 64, bit(index as usize)));
        }
    }

    /// Has all start over.
    pub(crate) fn reset(&mut self) {
        self.0.get_mut().fill_with(Unseen::default);
    }

    /// Tells them that a pin may have written any value.
    pub(crate) fn tell_of_pins(&self) {
        self.0.lock().iter_mut().for_each(|it| it.is_complete &= !it.minds_pins);
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.lock().iter().map(|it| it.marks.bytes()).sum()
    }
}

impl Follower {
    /// One that must also notice what is written through a pin.
    #[cfg(feature = "serde")]
    pub(crate) fn minding_pins() -> Self {
        Self { minds_pins: true, ..Self::default() }
    }

    /// Whether a look would have anything to tell. The column has no marks to hand out.
    pub(crate) fn is_behind(&self, all: &Followers) -> bool {
        let is_level = |unseen: &Unseen| unseen.is_complete && !unseen.marks.may_have_any();
        !self.is_done || !self.position.is_some_and(|position| is_level(&all.0.lock()[position]))
    }

    /// Shows `work` the indices whose values were written, added or removed since the last look, or `None` if it must
    /// start over. The column marks everything, and has no marks to hand out.
    pub(crate) fn look<R>(&mut self, all: &Followers, work: impl FnOnce(Option<&Marks>) -> R) -> R {
        let is_complete = self.take_marks(all);
        let result = work(is_complete.then_some(&self.marks));
        self.is_done = true;
        result
    }

    fn take_marks(&mut self, all: &Followers) -> bool {
        let mut all = all.0.lock();
        let position = *self.position.get_or_insert_with(|| {
            all.push(Unseen::default());
            all.len() - 1
        });
        let unseen = &mut all[position];
        self.marks.clear();
        core::mem::swap(&mut self.marks, &mut unseen.marks);
        unseen.minds_pins = self.minds_pins;
        core::mem::replace(&mut unseen.is_complete, true) & core::mem::take(&mut self.is_done)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.marks.bytes()
    }
}
