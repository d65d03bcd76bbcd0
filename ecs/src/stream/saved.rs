//! What loading a save does to a stream.

use super::{Queue, Stream};
use crate::change::Role;

impl<E> Stream<E> {
    /// Fills a new stream that has had `count` items, of which `items` are the last. `readers` gives
    /// each awake reader's position and by how many it is behind, which is at most `count`.
    pub(crate) fn fill(
        &mut self,
        count: u64,
        items: impl ExactSizeIterator<Item = E>,
        readers: impl Iterator<Item = (usize, u64)>,
    ) {
        self.queue = Queue { first: count - items.len() as u64, items: items.collect() };
        readers.for_each(|(position, behind)| self.cursors[position].next = count - behind);
        self.queue.keep_last(self.limit);
        self.trim();
    }

    /// Takes over the views' readers from the same stream of a world that is being replaced, with
    /// what they have not read.
    pub(crate) fn inherit_views(&mut self, old: &mut Self) {
        old.rewind();
        core::mem::swap(&mut self.held, &mut old.held);
        self.retains |= old.retains;
        for (ours, theirs) in self.cursors.iter_mut().zip(&mut old.cursors) {
            if theirs.role == Role::View {
                **ours = super::Cursor { next: self.queue.end(), ..**theirs };
            }
        }
    }
}
