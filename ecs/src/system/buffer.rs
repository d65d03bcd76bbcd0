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

/// Takes the commands of one type off the front of a buffer. With a world and a system's name it applies
/// them, and otherwise it drops them.
type Consume = unsafe fn(&mut CommandBuffer, Option<(&mut Core, &'static str)>);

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

    #[inline]
    pub(crate) fn push<C: Command>(&mut self, command: C) {
        let size = size_of::<Consume>() + size_of::<C>();
        self.bytes.reserve(size);
        // SAFETY: there is room for both, and `MaybeUninit` bytes may hold padding and pointers.
        unsafe {
            let end = self.bytes.as_mut_ptr().add(self.bytes.len());
            end.cast::<Consume>().write_unaligned(Self::consume::<C>);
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
    /// [`CommandBuffer::peek`] gave this function, and the commands were made for the world, if there is one.
    unsafe fn consume<C: Command>(&mut self, mut world: Option<(&mut Core, &'static str)>) {
        let this = self.peek().map(|consume| consume as usize);
        // Two types of command can share an address only if this very code serves both.
        while self.peek().map(|consume| consume as usize) == this {
            // SAFETY: `push` wrote a `C` here, and `next` moves past it before it is used.
            unsafe {
                let command = self.bytes.as_ptr().add(self.next + size_of::<Consume>()).cast::<C>().read_unaligned();
                self.next += size_of::<Consume>() + size_of::<C>();
                if let Some((core, system)) = &mut world
                    && let Err(error) = command.apply(core)
                {
                    core::hint::cold_path();
                    core.skipped.push(SkippedCommand { system, command: C::NAME, error });
                }
            }
        }
    }

    /// Applies all commands in order, and lists those that fail.
    ///
    /// # Safety
    /// The commands were made for the world type of `core`.
    pub(crate) unsafe fn apply(&mut self, core: &mut Core, system: &'static str) {
        while let Some(consume) = self.peek() {
            // SAFETY: same contract.
            unsafe { consume(self, Some((core, system))) };
        }
        self.bytes.clear();
        self.next = 0;
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        while let Some(consume) = self.peek() {
            // SAFETY: without a world, this only drops commands.
            unsafe { consume(self, None) };
        }
    }
}
