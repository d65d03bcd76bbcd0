//! Locks that also work without `std`.

#![forbid(unsafe_code)]

use core::ops::DerefMut;
#[cfg(not(feature = "std"))]
use spin::relax::Spin as Relax;
#[cfg(feature = "std")]
use spin::relax::Yield as Relax;

/// For short sections that run none of the user's code.
pub(crate) type SpinLock<T> = spin::mutex::SpinMutex<T, Relax>;

/// For sections that may run the user's code. A panic in one does not poison it.
#[derive(Default)]
pub(crate) struct Turns<T>(#[cfg(feature = "std")] std::sync::Mutex<T>, #[cfg(not(feature = "std"))] SpinLock<T>);

#[cfg(feature = "std")]
impl<T> Turns<T> {
    pub(crate) fn take(&self) -> impl DerefMut<Target = T> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

#[cfg(not(feature = "std"))]
impl<T> Turns<T> {
    pub(crate) fn take(&self) -> impl DerefMut<Target = T> {
        self.0.lock()
    }
}

/// A value that is worked out when it is first needed, by code that is not the user's.
pub(crate) type Lazy<T> = spin::once::Once<T, Relax>;
