//! Streams: events, removals and edge logs. Each reader has a cursor into one shared queue.

mod reader;
#[cfg(feature = "serde")]
mod saved;

pub use reader::{Drain, EventReader, EventWriter, Removed};
pub(crate) use reader::{Reading, reader_methods};

use crate::cell::{Guarded, Lock};
use crate::change::Role;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

/// How far one reader has come.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    /// The number of the next item in the queue. If that was dropped, the difference was missed.
    pub(crate) next: u64,
    /// For a view: the number of the next item in `held`, which it reads first.
    pub(crate) next_held: u64,
    pub(crate) role: Role,
}

/// Consecutively numbered items.
pub(crate) struct Queue<E> {
    pub(crate) items: VecDeque<E>,
    /// The number of `items[0]`.
    pub(crate) first: u64,
}

impl<E> Queue<E> {
    const fn new() -> Self {
        Self { items: VecDeque::new(), first: 0 }
    }

    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.first + self.items.len() as u64
    }

    /// The item with the number `*next`, which is then advanced.
    #[inline]
    fn take_next(&self, next: &mut u64) -> Option<&E> {
        let item = self.items.get(next.checked_sub(self.first)? as usize)?;
        *next += 1;
        Some(item)
    }

    fn drop_before(&mut self, number: u64) {
        let count = (number.saturating_sub(self.first)).min(self.items.len() as u64);
        self.first += count;
        self.items.drain(..count as usize);
    }

    #[inline]
    fn push(&mut self, item: E, limit: usize) {
        self.items.push_back(item);
        self.keep_last(limit);
    }

    #[inline]
    fn keep_last(&mut self, limit: usize) {
        if self.items.len() > limit {
            self.drop_before(self.end() - limit as u64);
        }
    }
}

/// The items of type `E` that some reader has yet to see.
pub struct Stream<E> {
    pub(crate) queue: Guarded<Queue<E>>,
    /// What views had not read when the world was restored, and what they need to catch up.
    held: Queue<E>,
    pub(crate) cursors: Vec<Guarded<Cursor>>,
    /// What each writer sent since the last merge, in plan order.
    outboxes: Vec<Guarded<Vec<E>>>,
    pub(crate) limit: usize,
    /// Whether any reader is awake.
    retains: bool,
    lock: Lock,
}

/// The operations on a stream that need not know its item type.
pub trait AnyStream: Send + Sync {
    /// Adds a reader and returns its position.
    fn add_reader(&mut self, role: Role) -> usize;
    /// Adds a writer and returns its position.
    fn add_writer(&mut self) -> usize;
    /// Starts keeping items for a view's reader.
    fn wake(&mut self, reader: usize);
    /// Merges the outboxes, and frees what every reader has read.
    fn settle(&mut self);
    /// Frees spare room.
    fn shrink_to_fit(&mut self);
    /// The size of the buffers, to be asked between runs.
    fn bytes(&self) -> usize;
}

impl dyn AnyStream {
    /// # Safety
    /// The stream was made by `Stream::<E>::boxed`.
    #[inline(always)]
    pub(crate) unsafe fn typed<E>(&self) -> &Stream<E> {
        // SAFETY: same contract.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    /// # Safety
    /// The stream was made by `Stream::<E>::boxed`.
    #[inline(always)]
    pub(crate) unsafe fn typed_mut<E>(&mut self) -> &mut Stream<E> {
        // SAFETY: same contract.
        unsafe { &mut *core::ptr::from_mut(self).cast() }
    }
}

impl<E: Send + Sync + 'static> Stream<E> {
    pub(crate) fn boxed(limit: usize) -> Box<dyn AnyStream> {
        Box::new(Self {
            queue: Guarded::new(Queue::new()),
            held: Queue::new(),
            cursors: Vec::new(),
            outboxes: Vec::new(),
            limit,
            retains: false,
            lock: Lock::default(),
        })
    }
}

impl<E> Stream<E> {
    #[inline]
    pub(crate) fn push(&mut self, item: E) {
        if self.retains {
            self.queue.get_mut().push(item, self.limit);
        }
    }

    pub(crate) fn outbox(&self, writer: usize) -> *mut Vec<E> {
        self.outboxes[writer].as_ptr()
    }

    /// Moves one outbox to the queue.
    ///
    /// # Safety
    /// Its writer has finished, and unless it is empty, nothing else uses the queue.
    #[inline]
    pub(crate) unsafe fn merge_one(&self, outbox: *mut Vec<E>) {
        // SAFETY: same contract.
        unsafe {
            if (*outbox).is_empty() {
                return;
            }
            let sent = (*outbox).drain(..);
            if self.retains {
                let queue = self.queue.write();
                queue.items.extend(sent);
                queue.keep_last(self.limit);
            }
        }
    }

    /// Moves all outboxes to the queue.
    ///
    /// # Safety
    /// No writer is running, and no reader that started before the last writer finished.
    pub(crate) unsafe fn merge(&self) {
        // SAFETY: the first thread to get the lock empties the outboxes before any reader reads.
        self.lock.with(|| self.outboxes.iter().for_each(|outbox| unsafe { self.merge_one(outbox.as_ptr()) }));
    }

    /// Whether a view that has run reads this stream.
    pub(crate) fn is_viewed(&mut self) -> bool {
        self.cursors.iter_mut().any(|cursor| cursor.get_mut().role == Role::View)
    }

    /// Empties the queue before a restore. What a view has not read is held for it.
    pub(crate) fn rewind(&mut self) {
        let queue = self.queue.get_mut();
        let views = self.cursors.iter_mut().map(Guarded::get_mut).filter(|cursor| cursor.role == Role::View);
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
    ///
    /// # Safety
    /// Both are the same stream of the same world type, and no system is running.
    pub(crate) unsafe fn copy_from(&mut self, other: &Self)
    where
        E: Clone,
    {
        // SAFETY: nothing mutates `other`.
        let (source, cursors) = unsafe { (other.queue.read(), other.cursors.iter().map(|cursor| cursor.read())) };
        let simulation = cursors.clone().filter(|cursor| cursor.role == Role::Simulation);
        let first = simulation.map(|cursor| cursor.next).min().unwrap_or(u64::MAX).clamp(source.first, source.end());
        let queue = self.queue.get_mut();
        queue.first = first;
        // Cursors stay valid, if behind, should a `Clone` panic.
        self.cursors.iter_mut().for_each(|cursor| cursor.get_mut().next = first);
        queue.items.extend(source.items.range((first - source.first) as usize..).cloned());
        for (ours, theirs) in self.cursors.iter_mut().map(Guarded::get_mut).zip(cursors) {
            ours.next = if ours.role == Role::Simulation { theirs.next } else { source.end() };
        }
    }

    fn trim(&mut self) {
        let (mut next, mut next_held) = (u64::MAX, u64::MAX);
        for cursor in self.cursors.iter_mut().map(Guarded::get_mut).filter(|cursor| cursor.role != Role::Asleep) {
            next = next.min(cursor.next);
            if cursor.role == Role::View {
                next_held = next_held.min(cursor.next_held);
            }
        }
        self.queue.get_mut().drop_before(next);
        if !self.held.items.is_empty() {
            self.held.drop_before(next_held);
        }
    }
}

impl<E: Send + Sync> AnyStream for Stream<E> {
    fn add_reader(&mut self, role: Role) -> usize {
        self.retains |= role != Role::Asleep;
        self.cursors.push(Guarded::new(Cursor { next: 0, next_held: 0, role }));
        self.cursors.len() - 1
    }

    fn add_writer(&mut self) -> usize {
        self.outboxes.push(Guarded::new(Vec::new()));
        self.outboxes.len() - 1
    }

    fn wake(&mut self, reader: usize) {
        self.retains = true;
        let (next, next_held) = (self.queue.get_mut().end(), self.held.end());
        *self.cursors[reader].get_mut() = Cursor { next, next_held, role: Role::View };
    }

    fn settle(&mut self) {
        // SAFETY: `&mut self` excludes writers and readers.
        self.outboxes.iter().for_each(|outbox| unsafe { self.merge_one(outbox.as_ptr()) });
        self.trim();
    }

    fn shrink_to_fit(&mut self) {
        self.trim();
        self.queue.get_mut().items.shrink_to_fit();
        self.held.items.shrink_to_fit();
        self.outboxes.iter_mut().for_each(|outbox| outbox.get_mut().shrink_to_fit());
    }

    fn bytes(&self) -> usize {
        // SAFETY: streams are only reachable, and this only called, while no system is running.
        let (queue, outboxes) =
            unsafe { (self.queue.read(), self.outboxes.iter().map(|outbox| outbox.read().capacity())) };
        outboxes.chain([queue.items.capacity(), self.held.items.capacity()]).map(|items| items * size_of::<E>()).sum()
    }
}
