//! The ends of a stream that users hold.

use super::{Cursor, Queue, Stream};
use crate::change::Role;
use crate::entity::Entity;
use alloc::vec::Vec;

/// One reader's access to a stream during one run.
pub(crate) struct Reading<'a, E> {
    queue: &'a Queue<E>,
    held: Option<&'a Queue<E>>,
    cursor: &'a mut Cursor,
    pub(crate) missed: u64,
}

impl<'a, E> Reading<'a, E> {
    /// Starts to read with one of the stream's cursors.
    pub(crate) fn begin(stream: &'a Stream<E>, cursor: &'a mut Cursor) -> Self {
        let queue = &stream.queue;
        let held = (cursor.role == Role::View).then_some(&stream.held);
        let missed = catch_up(&mut cursor.next, queue) + held.map_or(0, |held| catch_up(&mut cursor.next_held, held));
        Self { queue, held, cursor, missed }
    }

    pub(crate) fn reborrow(&mut self) -> Reading<'_, E> {
        Reading { queue: self.queue, held: self.held, cursor: self.cursor, missed: self.missed }
    }

    pub(crate) fn len(&self) -> usize {
        let held = self.held.map_or(0, |held| held.end().saturating_sub(self.cursor.next_held));
        (held + self.queue.end().saturating_sub(self.cursor.next)) as usize
    }

    pub(crate) fn read(&mut self) -> impl ExactSizeIterator<Item = &'a E> {
        Unread(self)
    }
}

struct Unread<'r, 'a, E>(&'r mut Reading<'a, E>);

impl<'a, E> Iterator for Unread<'_, 'a, E> {
    type Item = &'a E;

    #[inline]
    fn next(&mut self) -> Option<&'a E> {
        let held = self.0.held.and_then(|held| held.take_next(&mut self.0.cursor.next_held));
        held.or_else(|| self.0.queue.take_next(&mut self.0.cursor.next))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<E> ExactSizeIterator for Unread<'_, '_, E> {}

/// Moves a cursor past the items that a limit dropped, and counts them.
fn catch_up<E>(next: &mut u64, queue: &Queue<E>) -> u64 {
    let missed = queue.first.saturating_sub(*next);
    *next += missed;
    missed
}

/// The methods that every reader has besides `read`.
macro_rules! reader_methods {
    () => {
        /// How many items [`read`](Self::read) would yield.
        #[must_use]
        pub fn len(&self) -> usize {
            self.0.len()
        }

        /// Whether there is nothing to read.
        #[must_use]
        pub fn is_empty(&self) -> bool {
            self.0.len() == 0
        }

        /// How many items the stream's limit dropped since this system last ran, before it read them.
        #[must_use]
        pub fn missed(&self) -> u64 {
            self.0.missed
        }
    };
}
pub(crate) use reader_methods;

/// A system parameter that receives every event of type `E` once, in order.
///
/// ```
/// # use ecs::prelude::*;
/// struct Hit(u32);
/// #[system] fn attack(mut hits: EventWriter<Hit>) { hits.send(Hit(3)); }
/// #[system] fn tally(mut hits: EventReader<Hit>, mut sum: ResMut<u32>) { hits.read().for_each(|hit| *sum += hit.0); }
/// schedule! { Tick { stage update { attack -> tally } } }
/// # world! { struct Game { events: [Hit], resources: [u32], schedules: [Tick] } } let mut game = Game::default();
/// (0..2).for_each(|_| game.run::<Tick>());
/// assert_eq!(*game.resource::<u32>(), 6);
/// ```
pub struct EventReader<'a, E>(pub(crate) Reading<'a, E>);

impl<'a, E> EventReader<'a, E> {
    /// The events that this system has not read. Those that the iterator does not reach stay unread.
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = &'a E> {
        self.0.read()
    }

    reader_methods!();
}

/// A system parameter that receives every removal of a `T` once, in order, despawns included.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] struct Texture(u32);
/// #[system]
/// fn free(mut removed: Removed<Texture>, mut freed: ResMut<Vec<u32>>) {
///     freed.extend(removed.read().filter_map(|(_entity, last)| Some(last?.0)));
/// }
/// # schedule! { Tick { stage update { free } } }
/// # world! { struct Game { components: [Texture], resources: [Vec<u32>], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let sprite = game.spawn(Texture(7));
/// game.despawn(sprite).unwrap();
/// game.run::<Tick>();
/// assert_eq!(game.resource::<Vec<u32>>(), &[7]);
/// ```
pub struct Removed<'a, T>(pub(crate) Reading<'a, (Entity, Option<T>)>);

impl<'a, T> Removed<'a, T> {
    /// Each entity that lost its `T`, with the last value. There is none if `take` or a pin has it,
    /// or if a view is being told of a restore.
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = (Entity, Option<&'a T>)> {
        self.0.read().map(|(entity, value)| (*entity, value.as_ref()))
    }

    reader_methods!();
}

/// A system parameter that sends events of type `E`.
///
/// See [`EventReader`] for an example.
pub struct EventWriter<'a, E>(&'a mut Vec<E>);

impl<'a, E> EventWriter<'a, E> {
    /// A writer that appends to `sent`, so that a test can call a system directly.
    #[inline]
    pub fn new(sent: &'a mut Vec<E>) -> Self {
        Self(sent)
    }

    /// Sends an event to every reader.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.push(event);
    }
}

/// The external events that [`World::drain`](crate::World::drain) yields, oldest first.
///
/// Events that it does not reach are kept for the next call. An event is cloned only if a system
/// has yet to read it.
pub struct Drain<'a, E> {
    stream: &'a mut Stream<E>,
    /// The oldest item that a system still needs.
    needed: u64,
    missed: u64,
}

impl<'a, E> Drain<'a, E> {
    /// Cursor 0 of an external event's stream is that of `drain`.
    pub(crate) fn new(stream: &'a mut Stream<E>) -> Self {
        stream.trim();
        let missed = catch_up(&mut stream.cursors[0].next, &stream.queue);
        let others = stream.cursors[1..].iter();
        let needed = others.filter(|cursor| cursor.role != Role::Asleep).map(|cursor| cursor.next).min();
        Self { stream, needed: needed.unwrap_or(u64::MAX), missed }
    }

    /// How many events the stream's limit dropped since the last drain.
    #[must_use]
    pub fn missed(&self) -> u64 {
        self.missed
    }
}

impl<E: Clone> Iterator for Drain<'_, E> {
    type Item = E;

    fn next(&mut self) -> Option<E> {
        let (queue, next) = (&mut self.stream.queue, &mut self.stream.cursors[0].next);
        if *next >= self.needed {
            return queue.take_next(next).cloned();
        }
        let event = queue.items.pop_front()?;
        queue.first += 1;
        *next += 1;
        Some(event)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.stream.queue.end().saturating_sub(self.stream.cursors[0].next) as usize;
        (len, Some(len))
    }
}

impl<E: Clone> ExactSizeIterator for Drain<'_, E> {}
