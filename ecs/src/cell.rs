//! Cells whose exclusivity comes from the plan of a schedule, and two small guards.

use alloc::boxed::Box;
use core::cell::UnsafeCell;
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicBool, Ordering};

/// A part of a world that a running system may mutate while others share the world.
#[derive(Default)]
#[repr(transparent)]
pub struct Guarded<T>(UnsafeCell<T>);

// SAFETY: every shared access goes through an unsafe method whose caller rules out races.
unsafe impl<T: Send + Sync> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    /// Nothing mutates the value while the result lives. That holds whenever no system is running.
    #[inline(always)]
    pub(crate) unsafe fn read(&self) -> &T {
        // SAFETY: the caller rules out writers.
        unsafe { &*self.0.get() }
    }

    /// # Safety
    /// Nothing else uses the value while the result lives.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn write(&self) -> &mut T {
        // SAFETY: the caller rules out every other access.
        unsafe { &mut *self.0.get() }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut T {
        self.0.get()
    }
}

trait Opaque: Send + Sync {}
impl<T: Send + Sync> Opaque for Guarded<T> {}

/// A value that need not be `Sync`.
#[repr(transparent)]
struct Unshared<T>(T);

// SAFETY: it has no methods, so a shared reference gives nothing. `Erased::cell` has its own contract.
unsafe impl<T> Sync for Unshared<T> {}

/// A boxed value whose type its users know from a constant id.
pub struct Erased(Box<dyn Opaque>);

impl Erased {
    /// Boxes `value` and forgets its type.
    pub fn new<T: Send + Sync + 'static>(value: T) -> Self {
        Self(Box::new(Guarded::new(value)))
    }

    /// The same for a value that one thread uses at a time.
    pub(crate) fn unshared<T: Send + 'static>(value: T) -> Self {
        Self::new(Unshared(value))
    }

    /// # Safety
    /// `T` is the type that was boxed. Unless it is `Sync`, no other thread uses the value meanwhile.
    #[inline(always)]
    pub(crate) unsafe fn cell<T>(&self) -> &Guarded<T> {
        // SAFETY: the box holds a `Guarded<T>`, or a transparent wrapper of one.
        unsafe { &*(&raw const *self.0).cast() }
    }
}

/// A spin lock for rare, short sections that must also work without `std`.
#[derive(Default)]
pub(crate) struct Lock(AtomicBool);

impl Lock {
    pub(crate) const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// Runs `section` with the lock held, and releases it even on a panic.
    pub(crate) fn with<R>(&self, section: impl FnOnce() -> R) -> R {
        while self.0.swap(true, Ordering::Acquire) {
            #[cfg(feature = "std")]
            std::thread::yield_now();
            core::hint::spin_loop();
        }
        let _release = Defer::new(|| self.0.store(false, Ordering::Release));
        section()
    }
}

/// Runs a closure when the scope ends, by return or by panic.
pub(crate) struct Defer<F: FnOnce()>(ManuallyDrop<F>);

impl<F: FnOnce()> Defer<F> {
    #[inline(always)]
    pub(crate) fn new(action: F) -> Self {
        Self(ManuallyDrop::new(action))
    }

    /// Turns the guard into one that would only have run on a panic.
    #[inline(always)]
    pub(crate) fn cancel(self) {
        core::mem::forget(self);
    }
}

impl<F: FnOnce()> Drop for Defer<F> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `drop` runs once, and nothing reads the field afterwards.
        let action = unsafe { ManuallyDrop::take(&mut self.0) };
        action();
    }
}
