//! A lock that also works without `std`.

#[cfg(not(feature = "std"))]
use spin::relax::Spin as Relax;
#[cfg(feature = "std")]
use spin::relax::Yield as Relax;

/// For short sections that run none of the user's code.
pub(crate) type SpinLock<T> = spin::mutex::SpinMutex<T, Relax>;
