//! Locks that also work without `std`.

#![forbid(unsafe_code)]

#[cfg(not(feature = "std"))]
use spin::relax::Spin as Relax;
#[cfg(feature = "std")]
use spin::relax::Yield as Relax;

/// For short sections that run none of the user's code.
pub(crate) type SpinLock<T> = spin::mutex::SpinMutex<T, Relax>;

/// A value that is worked out when it is first needed, by code that is not the user's.
#[cfg(feature = "serde")]
pub(crate) type Lazy<T> = spin::once::Once<T, Relax>;
