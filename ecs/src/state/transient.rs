//! State that is left out of copies, checksums and saves.

use core::hash::{Hash, Hasher};
use core::ops::{Deref, DerefMut};

/// Marks a resource, a `Local` or a field as no part of the simulation's state: a cache, a socket,
/// a handle to the GPU.
///
/// A clone gets `T::default()`, and so does a loaded save. A checksum leaves it out. A resource or
/// `Local` of this type keeps its value through a restore.
///
/// ```
/// # use ecs::prelude::*;
/// type Log = Transient<Vec<String>>;
/// # world! { struct Game { resources: [Log] } } let mut game = Game::default();
/// let start = game.snapshot();
/// game.resource_mut::<Log>().push("connected".into());
/// game.restore(&start);
/// assert_eq!(game.resource::<Log>().0, ["connected"]);
/// ```
#[derive(Debug, Default)]
pub struct Transient<T>(pub T);

impl<T: Default> Clone for Transient<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

/// All values are equal, so that `#[component(compare)]` ignores the field.
impl<T> PartialEq for Transient<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Transient<T> {}

impl<T> Hash for Transient<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T> Deref for Transient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Transient<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
