//! The queue of the commands that observers give.
//!
//! An observer runs inside the call that causes it, and can change no more than values. Its commands wait
//! here until the outermost call has done its own work. They are then applied depth first, without recursion.

#![forbid(unsafe_code)]

use super::{CommandBuffer, Declared, Observers, SkippedCommand, Slot, Store, WorldState};
use crate::entity::{Error, ObserverNames};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::{swap, take};
use core::ops::Range;

/// A chain with more links counts as endless.
const MOST_LINKS: usize = 1_000_000;
/// Of an endless chain, this many of the last links are searched for its observers.
const SEARCHED_LINKS: usize = 1_000;
/// No more emptied batches are kept than this, so that a long chain leaves no memory behind.
const MOST_SPARES: usize = 64;
/// Of the skipped commands and of the errors of observers, at least this many of the newest stay listed.
const KEPT_REPORTS: usize = 1024;

/// The commands of one run of an observer.
#[derive(Default)]
struct Batch {
    commands: CommandBuffer,
    /// The position of the observer.
    source: u16,
    /// How many batches led to it.
    links: usize,
}

/// It holds no command between the calls of a world, so it is no part of the state.
#[derive(Default)]
#[allow(clippy::vec_box, reason = "a batch moves between the lists, and a pointer is quicker to move")]
pub(crate) struct Reactions {
    /// What the current call or command has caused, in order.
    fresh: Vec<Box<Batch>>,
    /// What comes after that, from last to first.
    waiting: Vec<Box<Batch>>,
    spares: Vec<Box<Batch>>,
    /// The columns in which the current insertion has added a value.
    pub(super) added: Vec<usize>,
    pub(crate) is_applying: bool,
    /// While it is set, applying a command drops it, and frees the id that a `Spawner` has promised for it.
    pub(crate) is_discarding: bool,
}

impl Reactions {
    /// Whether there are commands that come before the next one of the buffer that is being applied.
    #[inline(always)]
    pub(super) fn has_fresh(&self) -> bool {
        !self.fresh.is_empty()
    }
}

/// A call that may run observers. If it ends in a panic and not in [`Reacting::finish`], their commands are
/// dropped.
pub(crate) struct Reacting<'a, W: Declared>(pub(crate) &'a mut Store<W>);

impl<W: Declared> Reacting<'_, W> {
    /// Applies the commands, unless this call is part of one such. An error is also among the skipped commands.
    #[inline(always)]
    pub(crate) fn finish(self) -> Result<(), Error> {
        let mut call = core::mem::ManuallyDrop::new(self);
        let state = call.0.state_mut();
        if Store::<W>::IS_OBSERVED && state.reactions.has_fresh() && !state.reactions.is_applying {
            return state.apply_reactions(W::__OBSERVERS);
        }
        Ok(())
    }
}

impl<W: Declared> Drop for Reacting<'_, W> {
    fn drop(&mut self) {
        if Store::<W>::IS_OBSERVED {
            self.0.state_mut().abandon_reactions(W::__OBSERVERS);
        }
    }
}

impl<W: Declared> Store<W> {
    /// Whether the world has an observer.
    pub(crate) const IS_OBSERVED: bool = !W::__OBSERVERS.causes.is_empty();
}

impl WorldState {
    /// Queues the commands of the observer with these slots, which has just run, and frees what it has read.
    #[inline(always)]
    pub(crate) fn collect_reactions(&mut self, schedule: usize, slots: Range<usize>, observer: usize) {
        for spawners in [true, false] {
            for slot in slots.clone() {
                match (&mut *self.schedules[schedule].slots[slot], spawners) {
                    (Slot::Spawner(buffer), true) | (Slot::Commands(buffer), false) if !buffer.is_empty() => {
                        let mut batch = self.reactions.spares.pop().unwrap_or_default();
                        swap(buffer, &mut batch.commands);
                        batch.source = observer as u16;
                        self.reactions.fresh.push(batch);
                    }
                    (&mut Slot::Reader { stream, .. }, false) => {
                        self.stream_mut(stream).into_iter().for_each(|it| it.settle());
                    }
                    _ => {}
                }
            }
        }
    }

    #[inline(never)]
    fn apply_reactions(&mut self, observers: &Observers) -> Result<(), Error> {
        self.reactions.is_applying = true;
        let reported = self.reported();
        // Beside the state, it holds the batch that is being applied.
        let mut guard = scopeguard::guard((self, None), |(state, current)| {
            state.stop_applying(current);
            if state.reported() != reported {
                state.trim_reports(observers.names);
            }
        });
        let (state, current) = &mut *guard;
        // The sources of the last links of the current chain.
        let (mut trail, mut links) = (Vec::new(), 0);
        loop {
            let Reactions { fresh, waiting, spares, .. } = &mut state.reactions;
            match current.take() {
                Some(done) if done.commands.is_empty() && spares.len() < MOST_SPARES => spares.push(done),
                Some(rest) if !rest.commands.is_empty() => waiting.push(rest),
                _ => {}
            }
            let mut first = None;
            while let Some(mut batch) = fresh.pop() {
                batch.links = links + 1;
                if let Some(later) = first.replace(batch) {
                    waiting.push(later);
                }
            }
            let Some(batch) = first.or_else(|| waiting.pop()) else { return Ok(()) };
            let batch = current.insert(batch);
            let system = observers.names[usize::from(batch.source)];
            links = batch.links;
            if let Some(earlier) = links.checked_sub(MOST_LINKS - SEARCHED_LINKS) {
                trail.truncate(earlier);
                trail.push(batch.source);
                if links > MOST_LINKS {
                    let error = Error::Endless { observers: ObserverNames::new(observers.names, trail) };
                    state.skipped.push(SkippedCommand { system, command: "chain", error: error.clone() });
                    return Err(error);
                }
            }
            batch.commands.apply_some(state, system);
        }
    }

    /// The lengths of the two lists, in steps of [`KEPT_REPORTS`].
    #[inline(always)]
    fn reported(&self) -> [usize; 2] {
        [self.skipped.len() / KEPT_REPORTS, self.errors.len() / KEPT_REPORTS]
    }

    /// Only a run clears the lists, and observers add to them without one.
    #[cold]
    fn trim_reports(&mut self, observers: &[&str]) {
        fn trim<T>(list: &mut Vec<T>, is_of_observer: impl Fn(&T) -> bool) {
            let mut left = list.iter().filter(|it| is_of_observer(it)).count();
            // With fewer, the list might come back to the same step at once.
            if left >= 2 * KEPT_REPORTS {
                list.retain(|it| {
                    let is_old = left > KEPT_REPORTS && is_of_observer(it);
                    left -= usize::from(is_old);
                    !is_old
                });
            }
        }
        trim(&mut self.skipped, |it| observers.contains(&it.system));
        trim(&mut self.errors, |it| it.is_of_observer);
    }

    #[inline(always)]
    fn stop_applying(&mut self, current: Option<Box<Batch>>) {
        self.reactions.is_applying = false;
        if current.is_some() || self.reactions.waiting.capacity() > MOST_SPARES {
            self.discard_all(current);
        }
    }

    #[cold]
    fn discard_all(&mut self, current: Option<Box<Batch>>) {
        let batches =
            current.into_iter().chain(take(&mut self.reactions.fresh)).chain(take(&mut self.reactions.waiting));
        self.discard_batches(batches);
    }

    /// After a panic: drops the commands that the call has caused, and delivers the events that were sent.
    #[cold]
    fn abandon_reactions(&mut self, observers: &Observers) {
        self.reactions.added.clear();
        let slots = 0..self.schedules[observers.schedule].slots.len();
        self.deliver(observers.schedule, slots.clone());
        self.collect_reactions(observers.schedule, slots, 0);
        let batches = take(&mut self.reactions.fresh);
        self.discard_batches(batches.into_iter());
    }

    #[cold]
    fn discard_batches(&mut self, batches: impl Iterator<Item = Box<Batch>>) {
        self.reactions.is_discarding = true;
        let mut state = scopeguard::guard(self, |state| state.reactions.is_discarding = false);
        batches.for_each(|mut batch| batch.commands.apply(&mut state, ""));
    }
}
