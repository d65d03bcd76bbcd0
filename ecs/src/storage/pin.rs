//! What a sector shares with the pins of its records.

#![forbid(unsafe_code)]

use crate::base::buffer::Buffer;
use crate::base::lock::SpinLock;
use crate::component::OwnedValue;
use alloc::sync::Arc;
use alloc::vec::Vec;

#[derive(Default)]
struct Held {
    pins: usize,
    /// The values that were removed from the record and still lie there, each with its column.
    orphans: Vec<(usize, OwnedValue)>,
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
            held.orphans.iter_mut().for_each(|(_, orphan)| orphan.move_out());
            let orphans = core::mem::take(&mut held.orphans);
            drop(held);
            self.released.lock().push(self.row);
            drop(orphans);
        }
    }

    /// Takes over a value if the record is still pinned, and tells whether it did.
    pub(super) fn adopt(&self, column: usize, value: impl FnOnce() -> Option<OwnedValue>) -> bool {
        let mut held = self.held.lock();
        if held.pins > 0 {
            held.orphans.extend(value().map(|value| (column, value)));
        }
        held.pins > 0
    }

    /// Gives up the orphan that a new value is about to replace, and tells whether there was one. The caller owns
    /// it then.
    pub(super) fn disown(&self, column: usize) -> bool {
        self.held.lock().orphans.extract_if(.., |orphan| orphan.0 == column).map(core::mem::forget).count() > 0
    }
}
