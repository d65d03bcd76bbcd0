//! Resources: the one value of a type that a world has, and the count of its changes.

#![forbid(unsafe_code)]

use crate::base::cell::Erased;
use crate::component::Storable;
use core::ops::DerefMut;

/// A resource and the count of its changes.
pub(crate) struct ResourceCell {
    /// It keeps its type. It is `None` only in a world that is about to be filled by a copy.
    value: Option<Erased>,
    booked: u64,
    /// Set by a `ResMut`, which so needs no destructor.
    written: bool,
}

const FILLED: &str = "a finished world has all its values";

impl ResourceCell {
    pub(super) fn new(value: Option<Erased>) -> Self {
        Self { value, booked: 1, written: false }
    }

    /// Becomes a copy of the same resource in another world.
    pub(super) fn copy_from<R: Clone + Storable>(&mut self, other: &Self) {
        (self.booked, self.written) = (other.booked, other.written);
        match &mut self.value {
            Some(value) => value.get_mut::<R>().clone_from(other.value().get()),
            None => self.value = Some(Erased::new(other.value().get::<R>().clone())),
        }
    }

    /// The value, for a write that counts as no change.
    #[cfg(feature = "serde")]
    pub(crate) fn unmarked<R: 'static>(&mut self) -> &mut R {
        self.value.as_mut().expect(FILLED).get_mut()
    }

    #[inline(always)]
    pub(crate) fn version(&self) -> u64 {
        self.booked + u64::from(self.written)
    }

    /// Counts the last write, so that the next one gives a new version.
    #[inline(always)]
    pub(crate) fn book(&mut self) {
        (self.booked, self.written) = (self.version(), false);
    }

    #[inline(always)]
    pub(crate) fn value(&self) -> &Erased {
        self.value.as_ref().expect(FILLED)
    }

    /// A guard for the value, to which `typed` gives its type back.
    #[inline(always)]
    pub(crate) fn write_as<'a, R>(&'a mut self, typed: impl FnOnce(&'a mut Erased) -> &'a mut R) -> ResMut<'a, R> {
        self.book();
        ResMut { value: typed(self.value.as_mut().expect(FILLED)), written: Some(&mut self.written), changed: true }
    }
}

/// Shared access to a resource.
///
/// ```
/// # use ecs::prelude::*; struct Wage(u32); struct Gold(u32);
/// #[system] fn pay(wage: Res<Wage>, mut gold: ResMut<Gold>) { gold.0 += wage.0; }
/// # schedule! { Tick { stage update { pay } } }
/// # world! { struct Game { resources: [Wage = Wage(3), Gold = Gold(10)], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.run::<Tick>();
/// assert_eq!(game.resource::<Gold>().0, 13);
/// ```
pub struct Res<'a, R> {
    pub(crate) value: &'a R,
    pub(crate) changed: bool,
}

impl<'a, R> Res<'a, R> {
    /// Wraps a plain reference, so that a test can call a system directly. It counts as changed.
    pub fn new(value: &'a R) -> Self {
        Self { value, changed: true }
    }

    /// Whether the resource was written since this system last ran; true on the first run.
    #[must_use]
    pub fn is_changed(&self) -> bool {
        self.changed
    }
}

impl<R> Clone for Res<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Res<'_, R> {}

/// Mutable access to a resource, which counts as a change when it is mutably dereferenced.
///
/// See [`Res`] for an example.
pub struct ResMut<'a, R> {
    pub(crate) value: &'a mut R,
    pub(crate) written: Option<&'a mut bool>,
    pub(crate) changed: bool,
}

impl<'a, R> ResMut<'a, R> {
    /// Wraps a plain reference, so that a test can call a system directly. It counts as changed.
    pub fn new(value: &'a mut R) -> Self {
        Self { value, written: None, changed: true }
    }

    /// Whether something else wrote the resource since this system last ran; true on the first
    /// run, and outside a system.
    #[must_use]
    pub fn is_changed(&self) -> bool {
        self.changed
    }

    /// Marks the resource changed and returns the plain reference.
    #[must_use]
    pub fn into_inner(mut self) -> &'a mut R {
        let _: &mut R = &mut self;
        self.value
    }

    /// Narrows it to a part of the resource, such as a field. Only a write through the result counts as a change, so
    /// `part` must not write. It is no method, so that it hides no `map` of the resource.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Default)] struct Window { width: u32, height: u32 }
    /// # world! { struct Game { resources: [Window] } } let mut game = Game::default();
    /// let mut width = ResMut::map(game.resource_mut::<Window>(), |window| &mut window.width);
    /// *width = 640;
    /// assert_eq!(game.resource::<Window>().width, 640);
    /// ```
    #[inline]
    #[must_use]
    pub fn map<U>(this: Self, part: impl FnOnce(&mut R) -> &mut U) -> ResMut<'a, U> {
        ResMut { value: part(this.value), written: this.written, changed: this.changed }
    }
}

impl<R> DerefMut for ResMut<'_, R> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut R {
        if let Some(written) = &mut self.written {
            **written = true;
        }
        self.value
    }
}

/// Makes wrappers with a reference in `value` dereference to it, and print as it.
macro_rules! pointer_like {
    ($($name:ident)*) => {$(
        impl<T> core::ops::Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.value
            }
        }

        impl<T: core::fmt::Debug> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.value.fmt(f)
            }
        }
    )*};
}
pointer_like!(Res ResMut);
pub(crate) use pointer_like;
