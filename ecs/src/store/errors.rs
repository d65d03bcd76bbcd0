//! The errors that systems have returned.

#![forbid(unsafe_code)]

use super::WorldState;
use alloc::string::String;
use core::fmt;

/// An error that a system returned, as [`World::system_errors`](crate::World::system_errors) lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemError {
    /// The name of the system's function.
    pub system: &'static str,
    /// The error as `Display` shows it, or as `Debug` does if it has no `Display`.
    pub message: String,
    pub(crate) is_of_observer: bool,
}

impl fmt::Display for SystemError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` failed: {}", self.system, self.message)
    }
}

impl core::error::Error for SystemError {}

impl WorldState {
    /// Starts the list of a run. A schedule that an exclusive system runs adds to that of the outer run.
    #[inline(always)]
    pub(crate) fn forget_errors(&mut self) {
        if !self.errors.is_empty() {
            core::hint::cold_path();
            self.clear_errors();
        }
    }

    #[inline(never)]
    fn clear_errors(&mut self) {
        if self.running_at != core::ptr::from_mut(self).addr() {
            self.errors.clear();
        }
    }
}
