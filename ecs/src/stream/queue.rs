//! The items of a stream, numbered so that cursors can point into them.

use alloc::collections::VecDeque;

/// Consecutively numbered items.
pub(crate) struct Queue<E> {
    pub(crate) items: VecDeque<E>,
    /// The number of `items[0]`.
    pub(crate) first: u64,
}

impl<E> Queue<E> {
    pub(super) const fn new() -> Self {
        Self { items: VecDeque::new(), first: 0 }
    }

    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.first + self.items.len() as u64
    }

    /// The item with the number `*next`, which is then advanced.
    #[inline]
    pub(super) fn take_next(&self, next: &mut u64) -> Option<&E> {
        let item = self.items.get(next.checked_sub(self.first)? as usize)?;
        *next += 1;
        Some(item)
    }

    pub(super) fn drop_before(&mut self, number: u64) {
        let count = (number.saturating_sub(self.first)).min(self.items.len() as u64);
        self.first += count;
        self.items.drain(..count as usize);
    }

    /// It is compiled for the log that each component might have, so it does without `drain`, which is far more code.
    #[inline]
    pub(super) fn push(&mut self, item: E, limit: usize) {
        self.items.push_back(item);
        while self.items.len() > limit {
            self.first += 1;
            self.items.pop_front();
        }
    }

    #[inline]
    pub(super) fn keep_last(&mut self, limit: usize) {
        if self.items.len() > limit {
            self.drop_before(self.end() - limit as u64);
        }
    }
}
