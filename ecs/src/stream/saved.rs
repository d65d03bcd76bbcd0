//! What checksums and saves do with a stream. It is compiled only for the streams that a world has, and not for
//! the log that each component might have.

use super::{ErasedStream, Stream};
use crate::change::Role;
use core::any::Any;

/// The operations for saves that need not know the item type.
pub trait SavedStream {
    /// How many items the queue has.
    fn queued(&self) -> usize;
    /// The item at a position of the queue.
    fn item(&self, at: usize) -> &dyn Any;
    /// How many items a reader has yet to read, or has missed.
    fn behind(&self, reader: usize) -> u64;
    /// Lets a new stream count as if it had dropped this many items.
    fn skip(&mut self, count: u64);
    /// Gives a reader the number of its next item.
    fn seek(&mut self, reader: usize, next: u64);
    /// Takes over the views' readers from the same stream of a world that is being replaced, with
    /// what they have not read. Returns whether there are any.
    fn inherit_views(&mut self, old: &mut ErasedStream) -> bool;
}

impl<E: 'static> SavedStream for Stream<E> {
    fn queued(&self) -> usize {
        self.queue.items.len()
    }

    fn item(&self, at: usize) -> &dyn Any {
        &self.queue.items[at]
    }

    fn behind(&self, reader: usize) -> u64 {
        self.queue.end() - self.cursors[reader].next
    }

    fn skip(&mut self, count: u64) {
        self.queue.first = count;
    }

    fn seek(&mut self, reader: usize, next: u64) {
        self.cursors[reader].next = next;
    }

    fn inherit_views(&mut self, old: &mut ErasedStream) -> bool {
        let old = old.get_mut::<Self>();
        old.rewind();
        core::mem::swap(&mut self.held, &mut old.held);
        self.retains |= old.retains;
        for (ours, theirs) in self.cursors.iter_mut().zip(&mut old.cursors) {
            if theirs.role == Role::View {
                **ours = super::Cursor { next: self.queue.end(), ..**theirs };
            }
        }
        self.is_viewed()
    }
}
