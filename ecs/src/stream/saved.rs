//! What checksums and saves do with a stream. It is compiled only for the streams that a world has, and not for
//! the log that each component might have.

use super::{ErasedStream, Stream};
use crate::change::Role;
use crate::component::{Component, ValueList, ValueRef, ValueType};
use crate::entity::Entity;
use core::any::Any;
use core::marker::PhantomData;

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
    /// The operations on the items of a component's log, which this must be.
    fn removals(&self) -> &'static dyn Removals;
}

/// The operations on the log of one component. `of` is the type that its column has.
#[expect(private_interfaces, reason = "it is public only as a part of `AnyStream`, which users cannot name")]
pub trait Removals: Sync {
    /// The removal at a position of the queue.
    fn get<'a>(&self, log: &'a ErasedStream, at: usize, of: &'static ValueType) -> (Entity, Option<ValueRef<'a>>);
    /// Logs a removal, with the last value if a list has that at some position.
    fn push(&self, log: &mut ErasedStream, entity: Entity, last: Option<(&mut ValueList, usize)>);
    /// Tells only the views of a removal.
    fn hold(&self, log: &mut ErasedStream, entity: Entity);
}

type Log<T> = Stream<(Entity, Option<T>)>;

#[expect(private_interfaces, reason = "as for the trait")]
impl<T: Component> Removals for PhantomData<T> {
    fn get<'a>(&self, log: &'a ErasedStream, at: usize, of: &'static ValueType) -> (Entity, Option<ValueRef<'a>>) {
        let (entity, last) = &log.get::<Log<T>>().queue.items[at];
        (*entity, last.as_ref().map(|last| ValueRef::new(last, of)))
    }

    fn push(&self, log: &mut ErasedStream, entity: Entity, last: Option<(&mut ValueList, usize)>) {
        log.get_mut::<Log<T>>().push((entity, last.map(|(list, at)| list.take(at))));
    }

    fn hold(&self, log: &mut ErasedStream, entity: Entity) {
        log.get_mut::<Log<T>>().hold((entity, None));
    }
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

    fn removals(&self) -> &'static dyn Removals {
        self.removals.expect("it is the log of a component")
    }
}
