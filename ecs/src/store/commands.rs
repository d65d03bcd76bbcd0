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
    /// The system that queued it, or `"CommandSender"`.
    pub system: &'static str,
    /// The method that queued it, such as `"insert"`.
    pub command: &'static str,
    /// What the same call on the world would have returned.
    pub error: Error,
}

/// The method that queued a command.
#[derive(Clone, Copy)]
pub(crate) enum CommandName {
    Spawn,
    Despawn,
    Insert,
    Remove,
    Disable,
    Enable,
    Relate,
    Unrelate,
    SpawnAt,
}

const NAMES: [&str; 9] =
    ["spawn", "despawn", "insert", "remove", "disable", "enable", "relate", "unrelate", "spawn_at"];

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
        let this = self.peek().map(|consume| consume as usize);
        // Two types of command can share an address only if this very code serves both.
        while self.peek().map(|consume| consume as usize) == this {
            // SAFETY: `push` wrote a `C` after this function, and `next` moves past it before it is used.
            let command =
                unsafe { self.bytes.as_ptr().add(self.next + size_of::<Consume>()).cast::<C>().read_unaligned() };
            self.next += size_of::<Consume>() + size_of::<C>();
            if let Some((store, system)) = &mut world
                && let Err(error) = command(store)
            {
                core::hint::cold_path();
                store.state_mut().skipped.push(SkippedCommand { system, command: NAMES[NAME], error });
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
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        self.consume_all(None);
    }
}
