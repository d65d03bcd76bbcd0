//! Streams: events, removals and edge logs. Each reader has a cursor into one shared queue.

#![forbid(unsafe_code)]

mod queue;
mod reader;
#[cfg(feature = "serde")]
mod saved;

pub use reader::{Drain, EventReader, EventWriter, Removed};
pub(crate) use reader::{Reading, reader_methods};

use crate::base::cell::{Erasable, Erased, SystemCell};
use crate::change::Role;
use crate::component::Component;
use crate::entity::Entity;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use queue::Queue;

/// How far one reader has come.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    /// The number of the next item in the queue. If that was dropped, the difference was missed.
    pub(crate) next: u64,
    /// For a view: the number of the next item in `held`, which it reads first.
    pub(crate) next_held: u64,
    pub(crate) role: Role,
}

/// The items of type `E` that some reader has yet to see.
pub struct Stream<E> {
    pub(crate) queue: Queue<E>,
    /// What views had not read when the world was restored, and what they need to catch up.
    held: Queue<E>,
    pub(crate) cursors: Vec<SystemCell<Cursor>>,
    /// What each writer sent since the last merge, in plan order.
    pub(crate) outboxes: Vec<SystemCell<Vec<E>>>,
    pub(crate) limit: usize,
    /// Whether any reader is awake.
    retains: bool,
    /// Shows an inspector each item that is sent, also one that no reader gets.
    #[cfg(feature = "inspect")]
    pub(crate) tap: Option<Tap<E>>,
    /// What its items are made of, if it is the log of a component.
    #[cfg(feature = "serde")]
    removals: Option<&'static dyn saved::Removals>,
}

#[cfg(feature = "inspect")]
type Tap<E> = alloc::sync::Arc<dyn Fn(&E) + Send + Sync + core::panic::RefUnwindSafe>;

/// The operations on a stream that need not know its item type.
pub trait AnyStream: Any + Send + Sync {
    /// Adds a reader and returns its position.
    fn add_reader(&mut self, role: Role) -> usize;
    /// Adds a writer and returns its position.
    fn add_writer(&mut self) -> usize;
    /// Starts keeping items for a view's reader.
    fn wake(&mut self, reader: usize);
    /// Moves a reader past all items so far.
    fn skip(&mut self, reader: usize);
    /// Whether some outbox is not empty.
    fn has_mail(&self) -> bool;
    /// Moves the outbox of one writer to the queue, or else all in plan order.
    fn merge(&mut self, writer: Option<usize>);
    /// Merges the outboxes, and frees what every reader has read.
    fn settle(&mut self);
    /// Frees spare room.
    fn shrink_to_fit(&mut self);
    /// The size of the buffers.
    fn bytes(&self) -> usize;
    /// What checksums and saves need.
    #[cfg(feature = "serde")]
    fn saved(&self) -> &dyn saved::SavedStream;
    /// What loads need.
    #[cfg(feature = "serde")]
    fn saved_mut(&mut self) -> &mut dyn saved::SavedStream;
}

impl Erasable for dyn AnyStream {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// A [`Stream`] of any item type.
pub type ErasedStream = Erased<dyn AnyStream>;

impl<E: Send + Sync + 'static> Stream<E> {
    pub(crate) fn erased(limit: usize) -> ErasedStream {
        ErasedStream::from_box(Box::new(Self {
            queue: Queue::new(),
            held: Queue::new(),
            cursors: Vec::new(),
            outboxes: Vec::new(),
            limit,
            retains: false,
            #[cfg(feature = "inspect")]
            tap: None,
            #[cfg(feature = "serde")]
            removals: None,
        }))
    }
}

impl<T: Component> Stream<(Entity, Option<T>)> {
    /// The log of a component.
    pub(crate) fn of_removals(limit: usize) -> ErasedStream {
        #[cfg_attr(not(feature = "serde"), expect(unused_mut))]
        let mut log = Self::erased(limit);
        #[cfg(feature = "serde")]
        (log.get_mut::<Self>().removals = Some(&core::marker::PhantomData::<T>));
        log
    }
}

impl<E> Stream<E> {
    #[inline]
    pub(crate) fn push(&mut self, item: E) {
        #[cfg(feature = "inspect")]
        self.tap.iter().for_each(|tap| tap(&item));
        if self.retains {
            self.queue.push(item, self.limit);
        }
    }

    /// Whether a view that has run reads this stream.
    pub(crate) fn is_viewed(&self) -> bool {
        self.cursors.iter().any(|cursor| cursor.role == Role::View)
    }

    /// Empties the queue before a restore. What a view has not read is held for it.
    pub(crate) fn rewind(&mut self) {
        let queue = &mut self.queue;
        let views = self.cursors.iter_mut().filter(|cursor| cursor.role == Role::View);
        let mut views: Vec<_> = views.collect();
        queue.drop_before(views.iter().map(|cursor| cursor.next).min().unwrap_or(u64::MAX));
        for cursor in &mut views {
            // A view that has read from the queue has read all of `held`, so its place carries over.
            cursor.next_held += cursor.next.saturating_sub(queue.first);
            cursor.next = queue.end();
        }
        queue.first = queue.end();
        self.held.items.append(&mut queue.items);
        self.held.keep_last(self.limit);
    }

    /// Tells the views, and no other reader, of a difference that a restore makes.
    pub(crate) fn hold(&mut self, item: E) {
        self.held.push(item, self.limit);
    }

    /// After [`Stream::rewind`], takes what the simulation's readers of `other` have yet to read.
    pub(crate) fn copy_from(&mut self, other: &Self)
    where
        E: Clone,
    {
        let (source, cursors) = (&other.queue, other.cursors.iter());
        let simulation = cursors.clone().filter(|cursor| cursor.role == Role::Simulation);
        let first = simulation.map(|cursor| cursor.next).min().unwrap_or(u64::MAX).clamp(source.first, source.end());
        let queue = &mut self.queue;
        queue.first = first;
        // Cursors stay valid, if behind, should a `Clone` panic.
        self.cursors.iter_mut().for_each(|cursor| cursor.next = first);
        queue.items.extend(source.items.range((first - source.first) as usize..).cloned());
        for (ours, theirs) in self.cursors.iter_mut().zip(cursors) {
            ours.next = if ours.role == Role::Simulation { theirs.next } else { source.end() };
        }
    }

    fn trim(&mut self) {
        let (mut next, mut next_held) = (u64::MAX, u64::MAX);
        for cursor in self.cursors.iter_mut().filter(|cursor| cursor.role != Role::Asleep) {
            next = next.min(cursor.next);
            if cursor.role == Role::View {
                next_held = next_held.min(cursor.next_held);
            }
        }
        self.queue.drop_before(next);
        if !self.held.items.is_empty() {
            self.held.drop_before(next_held);
        }
    }
}

impl<E: Send + Sync + 'static> AnyStream for Stream<E> {
    fn add_reader(&mut self, role: Role) -> usize {
        self.retains |= role != Role::Asleep;
        self.cursors.push(SystemCell::new(Cursor { next: 0, next_held: 0, role }));
        self.cursors.len() - 1
    }

    fn add_writer(&mut self) -> usize {
        self.outboxes.push(SystemCell::new(Vec::new()));
        self.outboxes.len() - 1
    }

    fn wake(&mut self, reader: usize) {
        self.retains = true;
        let (next, next_held) = (self.queue.end(), self.held.end());
        *self.cursors[reader] = Cursor { next, next_held, role: Role::View };
    }

    fn skip(&mut self, reader: usize) {
        self.merge(None);
        let cursor = &mut *self.cursors[reader];
        (cursor.next, cursor.next_held) = (self.queue.end(), self.held.end());
        self.trim();
    }

    fn has_mail(&self) -> bool {
        self.outboxes.iter().any(|outbox| !outbox.is_empty())
    }

    fn merge(&mut self, writer: Option<usize>) {
        let writers = writer.map_or(0..self.outboxes.len(), |writer| writer..writer + 1);
        for outbox in self.outboxes[writers].iter_mut().filter(|outbox| !outbox.is_empty()) {
            #[cfg(feature = "inspect")]
            self.tap.iter().for_each(|tap| outbox.iter().for_each(&**tap));
            let sent = outbox.drain(..);
            if self.retains {
                self.queue.items.extend(sent);
                self.queue.keep_last(self.limit);
            }
        }
    }

    fn settle(&mut self) {
        self.merge(None);
        self.trim();
    }

    fn shrink_to_fit(&mut self) {
        self.trim();
        self.queue.items.shrink_to_fit();
        self.held.items.shrink_to_fit();
        self.outboxes.iter_mut().for_each(|outbox| outbox.shrink_to_fit());
    }

    fn bytes(&self) -> usize {
        let (queue, outboxes) = (&self.queue, self.outboxes.iter().map(|outbox| outbox.capacity()));
        outboxes.chain([queue.items.capacity(), self.held.items.capacity()]).map(|items| items * size_of::<E>()).sum()
    }

    #[cfg(feature = "serde")]
    fn saved(&self) -> &dyn saved::SavedStream {
        self
    }

    #[cfg(feature = "serde")]
    fn saved_mut(&mut self) -> &mut dyn saved::SavedStream {
        self
    }
}
