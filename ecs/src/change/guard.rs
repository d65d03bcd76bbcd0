//! Mutable access that counts as a change only when it is used.

#![forbid(unsafe_code)]

use core::cell::Cell;
use core::fmt;
use core::ops::{Deref, DerefMut};

/// A mutable reference to a component that marks it changed when it is mutably dereferenced.
///
/// It has no destructor, so forgetting it loses nothing. It is not `Send`, because neighbouring
/// entities share the word that it marks.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] #[component(versioned)] struct Health(i32);
/// #[system] fn cap(#[write] mut health: Mut<Health>) { if health.0 > 100 { health.0 = 100; } }
/// # schedule! { Tick { stage update { cap } } } world! { struct Game { components: [Health], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let hero = game.spawn(Health(10));
/// let before = game.version::<Health>(hero);
/// game.run::<Tick>();
/// assert_eq!(game.version::<Health>(hero), before); // It was only read.
/// ```
pub struct Mut<'a, T: ?Sized> {
    value: &'a mut T,
    word: Option<&'a Cell<u64>>,
    mask: u64,
}

impl<'a, T: ?Sized> Mut<'a, T> {
    /// Wraps a plain reference, so that a test can call a system directly. It marks nothing.
    #[inline]
    pub fn new(value: &'a mut T) -> Self {
        Self { value, word: None, mask: 0 }
    }

    #[inline(always)]
    pub(crate) fn marking(value: &'a mut T, word: Option<&'a Cell<u64>>, mask: u64) -> Self {
        Self { value, word, mask }
    }

    /// Marks the value changed and returns the plain reference.
    #[inline(always)]
    #[must_use]
    pub fn into_inner(self) -> &'a mut T {
        self.mark();
        self.value
    }

    /// Narrows it to a part of the value, such as a field. Only a write through the result counts as a change, so
    /// `part` must not write: filters, indexes, snapshots, checksums and deltas would miss that. It is no method, so that
    /// it hides no `map` of the component.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health { points: i32, most: i32 }
    /// fn raise_to(mut number: Mut<i32>, least: i32) { if *number < least { *number = least; } }
    /// # world! { struct Game { components: [Health] } } let mut game = Game::default();
    /// let hero = game.spawn(Health { points: -4, most: 10 });
    /// raise_to(Mut::map(game.get_mut::<Health>(hero).unwrap(), |health| &mut health.points), 0);
    /// assert_eq!(game.get::<Health>(hero).unwrap().points, 0);
    /// ```
    #[inline(always)]
    #[must_use]
    pub fn map<U: ?Sized>(this: Self, part: impl FnOnce(&mut T) -> &mut U) -> Mut<'a, U> {
        Mut { value: part(this.value), word: this.word, mask: this.mask }
    }

    #[inline(always)]
    fn mark(&self) {
        if let Some(word) = self.word {
            word.set(word.get() | self.mask);
        }
    }
}

impl<T: ?Sized> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: ?Sized> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.mark();
        self.value
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
