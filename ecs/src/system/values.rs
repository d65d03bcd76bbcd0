//! Parameters that stand for one value: resources, a system's own state, and a lent context.

#![forbid(unsafe_code)]

use super::{Param, Repeatable, Shareable};
use crate::base::width::InstructionSet;
use crate::store::{NeedsContext, NeedsLocal, Res, ResMut, pointer_like};
use core::ops::DerefMut;

/// State that one system keeps between runs. It starts as `T::default()`, and is part of the world.
///
/// `T` must be `Send`. To clone, hash or save the world, it must also be `Sync`.
///
/// ```
/// # use ecs::prelude::*;
/// #[system] fn count(mut runs: Local<u32>, mut log: ResMut<Vec<u32>>) { *runs += 1; log.push(*runs); }
/// # schedule! { Tick { stage update { count } } } world! { struct Game { resources: [Vec<u32>], schedules: [Tick] } }
/// # let mut game = Game::default();
/// (0..3).for_each(|_| game.run::<Tick>());
/// assert_eq!(game.resource::<Vec<u32>>(), &[1, 2, 3]);
/// ```
pub struct Local<'a, T> {
    value: &'a mut T,
}

impl<'a, T> Local<'a, T> {
    /// Wraps a plain reference, so that a test can call a system directly.
    pub fn new(value: &'a mut T) -> Self {
        Self { value }
    }
}

/// A system parameter for the value that the caller lends to [`World::run_with`](crate::World::run_with).
///
/// A system that takes it runs alone, on the calling thread, so `T` need not be `Send`. `T` holds no borrow, and is
/// the same for all systems of a schedule.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[system] fn label(#[read] health: &Health, mut screen: Ctx<String>) { *screen += &format!("{} HP", health.0); }
/// # schedule! { Tick { stage update { label } } } world! { struct Game { components: [Health], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.spawn(Health(10));
/// let mut screen = String::new();
/// game.run_with::<Tick>(&mut screen);
/// assert_eq!(screen, "10 HP");
/// ```
pub struct Ctx<'a, T> {
    value: &'a mut T,
}

impl<'a, T> Ctx<'a, T> {
    /// Wraps a plain reference, so that a test can call a system directly.
    pub fn new(value: &'a mut T) -> Self {
        Self { value }
    }
}

pointer_like!(Local Ctx);

macro_rules! exclusive_value {
    ($($name:ident $needs:ident)*) => {$(
        impl<T> DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                self.value
            }
        }

        impl<T: 'static> Param for $name<'_, T> {
            type Item<'a> = $name<'a, T>;
            type Held<'w> = &'w mut T;
            type Needs = $needs<T>;
            type Part = ();

            #[inline(always)]
            fn item<'a>(value: &'a mut Self::Held<'_>) -> $name<'a, T> {
                $name { value }
            }
        }

        impl<T> Repeatable for $name<'_, T> {}
    )*};
}
exclusive_value!(Local NeedsLocal Ctx NeedsContext);

/// A resource that one run reads.
pub struct HeldRes<'w, R> {
    item: Res<'w, R>,
    version: u64,
    /// Where the system notes the version; none for a fork.
    seen: Option<&'w mut u64>,
}

impl<'w, R> HeldRes<'w, R> {
    #[inline(always)]
    pub(super) fn new(value: &'w R, version: u64, seen: &'w mut u64) -> Self {
        Self { item: Res { value, changed: version != *seen }, version, seen: Some(seen) }
    }
}

impl<R: 'static> Param for Res<'_, R> {
    type Item<'a> = Res<'a, R>;
    type Held<'w> = HeldRes<'w, R>;
    type Needs = ();
    type Part = ();
    const ORDERED: bool = false;
    const SHAREABLE: bool = true;

    #[inline(always)]
    fn item<'a>(held: &'a mut Self::Held<'_>) -> Res<'a, R> {
        held.item
    }

    #[inline(always)]
    fn finish(held: Self::Held<'_>) {
        if let Some(seen) = held.seen {
            *seen = held.version;
        }
    }

    #[inline(always)]
    fn fork<'a>(held: &'a Self::Held<'_>, (): &'a mut ()) -> HeldRes<'a, R> {
        HeldRes { item: held.item, version: held.version, seen: None }
    }

    #[inline(always)]
    fn anchored<'w>(set: impl InstructionSet, held: Self::Held<'w>, code: impl FnOnce(Self::Held<'w>)) {
        set.anchor(
            held.item.value,
            #[inline(always)]
            |value| code(HeldRes { item: Res { value, ..held.item }, ..held }),
        );
    }
}

impl<R> Repeatable for Res<'_, R> {}
impl<R> Shareable for Res<'_, R> {}

/// A resource that one run may write.
pub struct HeldResMut<'w, R> {
    guard: ResMut<'w, R>,
    /// A local, so that a loop can keep it and a running sum in registers. It reaches the resource when the run ends,
    /// by return or by panic.
    written: bool,
    /// The version before this run.
    version: u64,
    seen: &'w mut u64,
}

impl<'w, R> HeldResMut<'w, R> {
    #[inline(always)]
    pub(super) fn new(version: u64, guard: ResMut<'w, R>, seen: &'w mut u64) -> Self {
        Self { guard: ResMut { changed: version != *seen, ..guard }, written: false, version, seen }
    }
}

impl<R> Drop for HeldResMut<'_, R> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(written) = &mut self.guard.written {
            **written = self.written;
        }
    }
}

impl<R: 'static> Param for ResMut<'_, R> {
    type Item<'a> = ResMut<'a, R>;
    type Held<'w> = HeldResMut<'w, R>;
    type Needs = ();
    type Part = ();

    #[inline(always)]
    fn item<'a>(held: &'a mut Self::Held<'_>) -> ResMut<'a, R> {
        ResMut { value: held.guard.value, written: Some(&mut held.written), changed: held.guard.changed }
    }

    #[inline(always)]
    fn finish(held: Self::Held<'_>) {
        *held.seen = held.version + u64::from(held.written);
    }
}

impl<R> Repeatable for ResMut<'_, R> {}
