//! What a sector shares with the pins of its records.

use super::ComponentInfo;
use super::buffer::{Buffer, copy_value};
use crate::lock::SpinLock;
use alloc::sync::Arc;
use alloc::vec::Vec;

/// A value that was removed from a pinned record. Dropping this drops it.
struct Orphan {
    column: usize,
    info: &'static ComponentInfo,
    value: *mut u8,
    /// Where the value lies once it has left the record.
    home: Option<Buffer>,
}

impl Orphan {
    fn leave_record(&mut self) {
        let home = self.home.insert(Buffer::new(self.info.layout, 1)).start();
        // SAFETY: the orphan owns the value, and the new buffer has room for one.
        unsafe { copy_value(self.value, home, self.info.layout.size()) };
        self.value = home;
    }
}

impl Drop for Orphan {
    fn drop(&mut self) {
        // SAFETY: `adopt` took ownership of the value, whose memory the `PinState` or `home` keeps.
        self.info.drop.inspect(|drop| unsafe { drop(self.value) });
    }
}

// SAFETY: an orphan is the only owner of a component, and components are `Send`.
unsafe impl Send for Orphan {}

#[derive(Default)]
struct Held {
    pins: usize,
    orphans: Vec<Orphan>,
}

/// The rows of a sector whose last pin has gone since it looked, so that it need not ask each pin.
pub(super) type Released = SpinLock<Vec<u32>>;

/// The pins of one record. Once it has none, it has no orphan either, and the sector may reuse it at once.
pub(crate) struct PinState {
    held: SpinLock<Held>,
    row: u32,
    released: Arc<Released>,
    _chunk: Arc<Buffer>,
}

impl PinState {
    pub(super) fn new(row: u32, released: Arc<Released>, chunk: Arc<Buffer>) -> Self {
        Self { held: SpinLock::default(), row, released, _chunk: chunk }
    }

    pub(crate) fn is_held(&self) -> bool {
        self.held.lock().pins > 0
    }

    pub(crate) fn acquire(&self) {
        let mut held = self.held.lock();
        held.pins = held.pins.saturating_add(1);
    }

    /// The last pin moves the orphans out under the lock, and drops them after it.
    pub(crate) fn release(&self) {
        let mut held = self.held.lock();
        held.pins -= 1;
        if held.pins == 0 {
            held.orphans.iter_mut().for_each(Orphan::leave_record);
            let orphans = core::mem::take(&mut held.orphans);
            drop(held);
            self.released.lock().push(self.row);
            drop(orphans);
        }
    }

    /// Takes over a value if the record is still pinned, and tells whether it did.
    ///
    /// # Safety
    /// `value` is a live member of this record, which `info` describes. On `true` the caller forgets it.
    pub(crate) unsafe fn adopt(&self, column: usize, value: *mut u8, info: &'static ComponentInfo) -> bool {
        let mut held = self.held.lock();
        if held.pins > 0 && info.drop.is_some() {
            held.orphans.push(Orphan { column, info, value, home: None });
        }
        held.pins > 0
    }

    /// Gives up the orphan that a new value is about to replace, and tells whether there was one. The caller owns
    /// it then.
    pub(crate) fn disown(&self, column: usize) -> bool {
        self.held.lock().orphans.extract_if(.., |orphan| orphan.column == column).map(core::mem::forget).count() > 0
    }
}
