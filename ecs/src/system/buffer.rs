//! A queue of commands of different types in one reused allocation.

use crate::Error;
use crate::world::Core;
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

/// A deferred change to a world.
pub(crate) trait Command: Send + 'static {
    const NAME: &'static str;

    /// # Safety
    /// `core` is of the world type that the command was made for.
    unsafe fn apply(self, core: &mut Core) -> Result<(), Error>;
}

struct Header {
    name: &'static str,
    size: usize,
    /// Moves the command out of its unaligned bytes, and applies it or else drops it.
    consume: unsafe fn(*const u8, Option<&mut Core>) -> Result<(), Error>,
}

/// Each command is a `&'static Header` and then its own bytes, unaligned.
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

    #[inline]
    pub(crate) fn push<C: Command>(&mut self, command: C) {
        unsafe fn consume<C: Command>(bytes: *const u8, core: Option<&mut Core>) -> Result<(), Error> {
            // SAFETY: `push` wrote a `C` here, which is consumed once, for its own world type.
            unsafe {
                let command = bytes.cast::<C>().read_unaligned();
                core.map_or(Ok(()), |core| command.apply(core))
            }
        }
        let header: &'static Header = const { &Header { name: C::NAME, size: size_of::<C>(), consume: consume::<C> } };
        let size = size_of::<&Header>() + size_of::<C>();
        self.bytes.reserve(size);
        // SAFETY: there is room for both, and `MaybeUninit` bytes may hold padding and pointers.
        unsafe {
            let end = self.bytes.as_mut_ptr().add(self.bytes.len());
            end.cast::<&Header>().write_unaligned(header);
            end.add(size_of::<&Header>()).cast::<C>().write_unaligned(command);
            self.bytes.set_len(self.bytes.len() + size);
        }
    }

    /// Moves the commands of `other`, of which none was consumed, to the end.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.bytes.append(&mut other.bytes);
    }

    /// The next command, which the caller must consume.
    #[inline]
    fn pop(&mut self) -> Option<(&'static Header, *const u8)> {
        if self.next == self.bytes.len() {
            self.bytes.clear();
            self.next = 0;
            return None;
        }
        // SAFETY: a header starts at `next`, and its command follows.
        unsafe {
            let start = self.bytes.as_ptr().add(self.next);
            let header = start.cast::<&Header>().read_unaligned();
            self.next += size_of::<&Header>() + header.size;
            Some((header, start.add(size_of::<&Header>()).cast()))
        }
    }

    /// Applies all commands in order, and lists those that fail.
    ///
    /// # Safety
    /// The commands were made for the world type of `core`.
    pub(crate) unsafe fn apply(&mut self, core: &mut Core, system: &'static str) {
        while let Some((header, command)) = self.pop() {
            // SAFETY: same contract.
            if let Err(error) = unsafe { (header.consume)(command, Some(core)) } {
                core.skipped.push(SkippedCommand { system, command: header.name, error });
            }
        }
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        while let Some((header, command)) = self.pop() {
            // SAFETY: without a world, this only drops the command.
            _ = unsafe { (header.consume)(command, None) };
        }
    }
}
