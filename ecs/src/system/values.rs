//! Parameters that stand for one value: resources, a system's own state, and a lent context.

use super::param::read_only_param;
use super::{Access, Fetch, HasParam, Kind, Param, Repeatable, Shareable, Slot};
use crate::cell::Erased;
use crate::world::{HasResource, NeedsContext, NeedsLocal, ResourceCell};
use core::fmt;
use core::ops::{Deref, DerefMut};

/// Shared access to a resource.
pub struct Res<'a, R> {
    value: &'a R,
    changed: bool,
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
pub struct ResMut<'a, R> {
    value: &'a mut R,
    written: Option<&'a mut bool>,
    changed: bool,
}

impl<'a, R> ResMut<'a, R> {
    /// Wraps a plain reference, so that a test can call a system directly. It counts as changed.
    pub fn new(value: &'a mut R) -> Self {
        Self { value, written: None, changed: true }
    }

    /// # Safety
    /// The cell holds an `R`.
    #[inline]
    pub(crate) unsafe fn of(cell: &'a mut ResourceCell) -> Self {
        cell.book();
        // SAFETY: same contract, and the cell is borrowed mutably.
        Self { value: unsafe { &mut *cell.value::<R>() }, written: Some(&mut cell.written), changed: true }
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

/// State that one system keeps between runs. It starts as `T::default()`, and is part of the world.
///
/// `T` must be `Send`. To clone, hash or save the world, it must also be `Sync`.
pub struct Local<'a, T> {
    value: &'a mut T,
}

impl<'a, T> Local<'a, T> {
    /// Wraps a plain reference, so that a test can call a system directly.
    pub fn new(value: &'a mut T) -> Self {
        Self { value }
    }
}

/// What [`World::run_with`](crate::World::run_with) was lent, which need not be `Send`.
/// A system that takes it runs alone, on the calling thread. `T` holds no borrow, and is the same for
/// all systems of a schedule.
pub struct Ctx<'a, T> {
    value: &'a mut T,
}

impl<'a, T> Ctx<'a, T> {
    /// Wraps a plain reference, so that a test can call a system directly.
    pub fn new(value: &'a mut T) -> Self {
        Self { value }
    }
}

macro_rules! pointer_like {
    ($($name:ident)*; $($mutable:ident)*) => {
        $(
            impl<T> Deref for $name<'_, T> {
                type Target = T;

                #[inline(always)]
                fn deref(&self) -> &T {
                    self.value
                }
            }

            impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.value.fmt(f)
                }
            }

            impl<T> Repeatable for $name<'_, T> {}
        )*
        $(
            impl<T> DerefMut for $mutable<'_, T> {
                #[inline(always)]
                fn deref_mut(&mut self) -> &mut T {
                    self.value
                }
            }
        )*
    };
}
pointer_like!(Res ResMut Local Ctx; Local Ctx);

/// A resource during one run.
pub struct HeldResource<R> {
    value: *mut R,
    cell: *mut ResourceCell,
    seen: *mut u64,
    changed: bool,
}

impl<R> Clone for HeldResource<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for HeldResource<R> {}

impl<R> HeldResource<R> {
    /// # Safety
    /// The contract of [`HasParam::hold`], for a resource that is written only if `writes`.
    #[inline(always)]
    unsafe fn new<W: HasResource<R>>(fetch: &mut Fetch, writes: bool) -> Self {
        // SAFETY: same contract.
        unsafe {
            let Slot::Seen { version: seen, .. } = fetch.slot() else { unreachable!() };
            let cell = fetch.core.resources.get_unchecked(W::ID).as_ptr();
            if writes {
                (*cell).book();
            }
            Self { value: (*cell).value::<R>(), cell, changed: (*cell).version() != *seen, seen }
        }
    }

    #[inline(always)]
    unsafe fn finish(self) {
        // SAFETY: the slot is the system's own, and the plan keeps other writers from the cell.
        unsafe { *self.seen = (*self.cell).version() }
    }
}

// SAFETY: it yields a shared reference for the item's lifetime.
unsafe impl<R: 'static> Param for Res<'_, R> {
    type Item<'a> = Res<'a, R>;
    type Held = HeldResource<R>;
    read_only_param!();

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> Res<'_, R> {
        // SAFETY: the plan keeps writers away.
        Res { value: unsafe { &*held.value }, changed: held.changed }
    }

    #[inline(always)]
    unsafe fn finish(held: Self::Held) {
        // SAFETY: same contract.
        unsafe { held.finish() }
    }
}

// SAFETY: listed resources are `Sync`.
unsafe impl<R> Shareable for Res<'_, R> {}

/// A resource that one run may write. The flag is a local, so that a loop can keep it and a running
/// sum in registers; it reaches the cell when the run ends, by return or by panic.
pub struct HeldResourceMut<R> {
    resource: HeldResource<R>,
    written: bool,
}

impl<R> Drop for HeldResourceMut<R> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the run is not over, so the plan keeps all others from the cell.
        unsafe { (*self.resource.cell).written = self.written }
    }
}

// SAFETY: it yields a mutable reference for the item's lifetime.
unsafe impl<R: 'static> Param for ResMut<'_, R> {
    type Item<'a> = ResMut<'a, R>;
    type Held = HeldResourceMut<R>;
    type Needs = ();
    type Part = ();

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> ResMut<'_, R> {
        // SAFETY: the plan keeps all others away.
        let value = unsafe { &mut *held.resource.value };
        ResMut { value, written: Some(&mut held.written), changed: held.resource.changed }
    }

    #[inline(always)]
    unsafe fn finish(held: Self::Held) {
        let resource = held.resource;
        drop(held);
        // SAFETY: same contract.
        unsafe { resource.finish() }
    }
}

// SAFETY: it reads the resource and takes its one slot.
unsafe impl<W: HasResource<R>, R: 'static> HasParam<Res<'_, R>> for W {
    const ACCESS: Access = Access::One(Kind::ReadResource, <W as HasResource<R>>::ID);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> HeldResource<R> {
        // SAFETY: same contract.
        unsafe { HeldResource::new::<W>(fetch, false) }
    }
}

// SAFETY: it writes the resource and takes its one slot.
unsafe impl<W: HasResource<R>, R: 'static> HasParam<ResMut<'_, R>> for W {
    const ACCESS: Access = Access::One(Kind::WriteResource, <W as HasResource<R>>::ID);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> HeldResourceMut<R> {
        // SAFETY: same contract.
        HeldResourceMut { resource: unsafe { HeldResource::new::<W>(fetch, true) }, written: false }
    }
}

macro_rules! exclusive_value {
    ($name:ident, $needs:ident) => {
        // SAFETY: it yields a mutable reference for the item's lifetime.
        unsafe impl<T: 'static> Param for $name<'_, T> {
            type Item<'a> = $name<'a, T>;
            type Held = *mut T;
            type Needs = $needs<T>;
            type Part = ();

            #[inline(always)]
            unsafe fn item(held: &mut *mut T) -> $name<'_, T> {
                // SAFETY: no other system, and no other parameter of this one, reaches the value.
                $name { value: unsafe { &mut **held } }
            }
        }
    };
}
exclusive_value!(Local, NeedsLocal);
exclusive_value!(Ctx, NeedsContext);

// SAFETY: it takes its one slot, which `ACCESS` fills with a `T`.
unsafe impl<W, T: Default + Send + 'static> HasParam<Local<'_, T>> for W {
    const ACCESS: Access = Access::One(Kind::Local(|| Erased::unshared(T::default())), 0);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> *mut T {
        // SAFETY: same contract.
        unsafe {
            let Slot::Local(Some(value)) = fetch.slot() else { unreachable!() };
            value.cell::<T>().as_ptr()
        }
    }
}

// SAFETY: `Runs<S, C>` holds only if every `Ctx<T>` of the schedule has `T = C`.
unsafe impl<W, T: 'static> HasParam<Ctx<'_, T>> for W {
    const ACCESS: Access = Access::One(Kind::Context, 0);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> *mut T {
        fetch.context.cast()
    }
}
