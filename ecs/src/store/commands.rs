//! A queue of commands of different types in one reused allocation.

#![allow(unsafe_code)]

use super::{Declared, Store, WorldState};
use crate::entity::Error;
use alloc::vec::Vec;
use core::mem::MaybeUninit;

/// A command that was not carried out, as [`World::skipped_commands`](crate::World::skipped_commands) lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkippedCommand {
    /// The system or observer that queued it, or `"CommandSender"`.
    pub system: &'static str,
    /// The method that queued it, such as `"insert"`; `"chain"` for all the rest of an [endless](Error::Endless) one.
    pub command: &'static str,
    /// What the same call on the world would have returned.
    pub error: Error,
}

macro_rules! command_names {
    ($($variant:ident $name:literal)*) => {
        /// The method that queued a command.
        #[derive(Clone, Copy)]
        pub(crate) enum CommandName { $($variant),* }

        const NAMES: &[&str] = &[$($name),*];
    };
}

// Those before `Spawn` bring to life an id that a `Spawner` has promised.
command_names! {
    Promised "spawn"
    PromisedChild "spawn_child"
    PromisedClone "spawn_clone"
    Spawn "spawn"
    SpawnClone "spawn_clone"
    PlaceChild "place_child"
    SpawnBatch "spawn_batch"
    SpawnChild "spawn_child"
    Despawn "despawn"
    Insert "insert"
    InsertIfAbsent "insert_if_absent"
    Remove "remove"
    RemoveBundle "remove_bundle"
    Disable "disable"
    Enable "enable"
    Relate "relate"
    Unrelate "unrelate"
    Send "send"
    Trigger "trigger_on"
    Queue "queue"
    TryQueue "try_queue"
    SpawnAt "spawn_at"
}

/// A deferred change to a world `W`.
pub(crate) trait Command<W>: FnOnce(&mut Store<W>) -> Result<(), Error> + Send + 'static {}

impl<W, C: FnOnce(&mut Store<W>) -> Result<(), Error> + Send + 'static> Command<W> for C {}

/// Takes the commands of one type off the front of a buffer. With a world and a system's name it applies
/// them, and otherwise it drops them.
type Consume = unsafe fn(&mut CommandBuffer, Option<(&mut WorldState, &'static str)>);

/// Each command is its [`Consume`] and then its own bytes, unaligned.
#[derive(Default)]
pub struct CommandBuffer {
    bytes: Vec<MaybeUninit<u8>>,
    /// Where the first command that was not consumed starts.
    next: usize,
}

impl CommandBuffer {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// `NAME` is a [`CommandName`].
    #[inline]
    pub(crate) fn push<W: Declared, const NAME: usize, C: Command<W>>(&mut self, command: C) {
        let size = size_of::<Consume>() + size_of::<C>();
        self.bytes.reserve(size);
        // SAFETY: there is room for both, and `MaybeUninit` bytes may hold padding and pointers.
        unsafe {
            let end = self.bytes.as_mut_ptr().add(self.bytes.len());
            end.cast::<Consume>().write_unaligned(Self::consume::<W, NAME, C>);
            end.add(size_of::<Consume>()).cast::<C>().write_unaligned(command);
            self.bytes.set_len(self.bytes.len() + size);
        }
    }

    /// Moves the commands of `other`, of which none was consumed, to the end.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.bytes.append(&mut other.bytes);
    }

    /// What consumes the next command.
    #[inline(always)]
    fn peek(&self) -> Option<Consume> {
        // SAFETY: unless it is the end, a command starts at `next`.
        (self.next != self.bytes.len())
            .then(|| unsafe { self.bytes.as_ptr().add(self.next).cast::<Consume>().read_unaligned() })
    }

    /// # Safety
    /// [`CommandBuffer::peek`] gave this function.
    unsafe fn consume<W: Declared, const NAME: usize, C: Command<W>>(
        &mut self,
        world: Option<(&mut WorldState, &'static str)>,
    ) {
        let mut world = world.map(|(state, system)| (state.typed_mut::<W>(), system));
        if const { Store::<W>::IS_OBSERVED && NAME >= CommandName::Spawn as usize } {
            world.take_if(|(store, _)| store.state().reactions.is_discarding);
        }
        let this = self.peek().map(|consume| consume as usize);
        // Two types of command can share an address only if this very code serves both.
        while self.peek().map(|consume| consume as usize) == this {
            // SAFETY: `push` wrote a `C` after this function, and `next` moves past it before it is used.
            let command =
                unsafe { self.bytes.as_ptr().add(self.next + size_of::<Consume>()).cast::<C>().read_unaligned() };
            self.next += size_of::<Consume>() + size_of::<C>();
            let Some((store, system)) = &mut world else { continue };
            if let Err(error) = command(store) {
                core::hint::cold_path();
                // An endless chain has made an entry of its own.
                if const { !Store::<W>::IS_OBSERVED } || !matches!(error, Error::Endless { .. }) {
                    store.state_mut().skipped.push(SkippedCommand { system, command: NAMES[NAME], error });
                }
            }
            if const { Store::<W>::IS_OBSERVED } && store.state().reactions.has_fresh() {
                return;
            }
        }
    }

    fn consume_all(&mut self, mut world: Option<(&mut WorldState, &'static str)>) {
        while let Some(consume) = self.peek() {
            // SAFETY: `peek` has just given the function.
            unsafe { consume(self, world.as_mut().map(|(state, system)| (&mut **state, *system))) };
        }
        self.bytes.clear();
        self.next = 0;
    }

    /// Applies all commands in order, and lists those that fail.
    pub(crate) fn apply(&mut self, state: &mut WorldState, system: &'static str) {
        self.consume_all(Some((state, system)));
    }

    /// Applies the first commands, up to one that causes others. With the last, the buffer becomes empty.
    #[inline]
    pub(super) fn apply_some(&mut self, state: &mut WorldState, system: &'static str) {
        while let Some(consume) = self.peek() {
            if state.reactions.has_fresh() {
                return;
            }
            // SAFETY: `peek` has just given the function.
            unsafe { consume(self, Some((state, system))) };
        }
        self.bytes.clear();
        self.next = 0;
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        self.consume_all(None);
    }
}
