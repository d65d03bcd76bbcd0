//! Using a world from other threads.

use crate::entity::Error;
use crate::store::{CommandBuffer, Declared, WorldState};
use crate::system::Commands;
use core::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

/// Queues commands for a world from any thread. It comes from
/// [`World::command_sender`](crate::World::command_sender), and can be cloned.
pub struct CommandSender<W> {
    inbox: Weak<Mutex<CommandBuffer>>,
    world: PhantomData<fn(W) -> W>,
}

impl<W: Declared> CommandSender<W> {
    pub(crate) fn new(world: &mut W) -> Self {
        let state = WorldState::of_mut(world);
        state.has_chores = true;
        Self { inbox: Arc::downgrade(state.inbox.get_or_insert_default()), world: PhantomData }
    }

    /// Queues what `queue` asks for as one batch, which is applied whole at the next stage
    /// boundary: when a run starts or a stage ends. Views apply nothing.
    ///
    /// # Errors
    /// [`Error::WorldDropped`], without calling `queue`, if the world is gone.
    pub fn send(&self, queue: impl FnOnce(&mut Commands<'_, W>)) -> Result<(), Error> {
        let inbox = self.inbox.upgrade().ok_or(Error::WorldDropped)?;
        let mut batch = CommandBuffer::default();
        queue(&mut Commands::new(&mut batch));
        inbox.lock().unwrap_or_else(PoisonError::into_inner).append(&mut batch);
        Ok(())
    }
}

impl<W> Clone for CommandSender<W> {
    fn clone(&self) -> Self {
        Self { inbox: self.inbox.clone(), world: PhantomData }
    }
}

/// A handle to a world that many threads can read, or one can write. Clones share the world.
///
/// A panic in a writer does not poison it, because a world stays usable after a panic.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
/// let shared = ecs::SharedWorld::new(Game::default());
/// let handle = shared.clone();
/// let hero = std::thread::spawn(move || handle.write().spawn(Health(10))).join().unwrap();
/// assert!(shared.read().contains(hero));
/// ```
pub struct SharedWorld<W>(Arc<RwLock<W>>);

impl<W: Declared> SharedWorld<W> {
    /// Shares a world.
    pub fn new(world: W) -> Self {
        Self(Arc::new(RwLock::new(world)))
    }

    /// Waits until there is no writer.
    pub fn read(&self) -> RwLockReadGuard<'_, W> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until there is no reader or writer.
    pub fn write(&self) -> RwLockWriteGuard<'_, W> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The world, if this is the last handle.
    #[must_use]
    pub fn into_inner(self) -> Option<W> {
        Arc::into_inner(self.0).map(|lock| lock.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<W> Clone for SharedWorld<W> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
