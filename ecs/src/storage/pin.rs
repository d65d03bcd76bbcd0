//! What a sector shares with the pins of one record.

use super::buffer::Buffer;
use crate::cell::{Guarded, Lock};
use alloc::sync::Arc;
use alloc::vec::Vec;

/// A value that was removed from a pinned record. Dropping this drops it in place.
struct Orphan {
    value: *mut u8,
    drop: unsafe fn(*mut u8),
}

// SAFETY: an orphan is the only owner of a component, and components are `Send + Sync`.
unsafe impl Send for Orphan {}
// SAFETY: as above.
unsafe impl Sync for Orphan {}

impl Drop for Orphan {
    fn drop(&mut self) {
        // SAFETY: `adopt` took ownership of the value, and the `PinState` keeps its chunk allocated.
        unsafe { (self.drop)(self.value) }
    }
}

#[derive(Default)]
struct Held {
    pins: usize,
    orphans: Vec<Orphan>,
}

/// Orphans are dropped under the lock, so a sector that sees no pin may reuse the record at once.
pub(crate) struct PinState {
    lock: Lock,
    held: Guarded<Held>,
    _chunk: Arc<Buffer>,
}

impl PinState {
    pub(crate) fn new(chunk: Arc<Buffer>) -> Self {
        Self { lock: Lock::default(), held: Guarded::default(), _chunk: chunk }
    }

    fn with<R>(&self, section: impl FnOnce(&mut Held) -> R) -> R {
        // SAFETY: `held` is only used here, under the lock.
        self.lock.with(|| section(unsafe { self.held.write() }))
    }

    pub(crate) fn is_held(&self) -> bool {
        self.with(|held| held.pins > 0)
    }

    pub(crate) fn acquire(&self) {
        self.with(|held| held.pins = held.pins.saturating_add(1));
    }

    pub(crate) fn release(&self) {
        self.with(|held| {
            held.pins -= 1;
            if held.pins == 0 {
                held.orphans.clear();
            }
        });
    }

    /// Takes over a value if the record is still pinned, and tells whether it did.
    ///
    /// # Safety
    /// `value` is a live member of this record that `drop` drops. On `true` the caller forgets it.
    pub(crate) unsafe fn adopt(&self, value: *mut u8, drop: Option<unsafe fn(*mut u8)>) -> bool {
        self.with(|held| {
            if let (Some(drop), true) = (drop, held.pins > 0) {
                held.orphans.push(Orphan { value, drop });
            }
            held.pins > 0
        })
    }

    /// Gives up an orphan that a new value is about to replace, and tells whether there was one.
    /// The caller owns it then. Zero-sized members may share an address, so `drop` must match too.
    pub(crate) fn disown(&self, value: *mut u8, drop: unsafe fn(*mut u8)) -> bool {
        self.with(|held| {
            let same = |orphan: &Orphan| orphan.value == value && core::ptr::fn_addr_eq(orphan.drop, drop);
            let position = held.orphans.iter().position(same);
            position.map(|position| core::mem::forget(held.orphans.remove(position))).is_some()
        })
    }
}
