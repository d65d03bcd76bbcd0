//! The hash of all that a reader's deltas have held.

use super::{Changes, Fingerprint};
use crate::state::serial::digest::{Scratch, mix};
use crate::state::serial::value::{Filled, Value};
use alloc::string::String;
use serde::Serialize;

/// How many items of a list are hashed at once.
const CHUNK: usize = 64;

pub(super) struct Chain {
    hash: u64,
    scratch: Scratch,
}

/// A value that refuses to be written counts by its reason.
fn link(hash: u64, bytes: Result<&[u8], String>) -> u64 {
    match bytes {
        Ok(bytes) => mix(bytes, hash),
        Err(cause) => mix(cause.as_bytes(), hash),
    }
}

impl Chain {
    pub(super) fn after(before: Fingerprint) -> Self {
        Self { hash: u64::from_le_bytes(before), scratch: Scratch::default() }
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.hash.to_le_bytes()
    }

    pub(super) fn value(&mut self, value: &dyn Value) {
        self.hash = link(self.hash, self.scratch.encode(value));
    }

    fn count(&mut self, items: usize) {
        self.hash = mix(&(items as u64).to_le_bytes(), self.hash);
    }

    /// `record` fills the holes of the items, if they have any.
    pub(super) fn list<T: Serialize>(&mut self, items: &[T], record: &dyn Value) {
        self.count(items.len());
        items.chunks(CHUNK).for_each(|chunk| self.value(&Filled(chunk, |_, hole, out| record.fill(hole, out))));
    }

    /// The same in code of the type's own, for items without holes.
    pub(super) fn typed_list<T: Serialize>(&mut self, items: &[T]) {
        self.count(items.len());
        for chunk in items.chunks(CHUNK) {
            self.hash = link(self.hash, self.scratch.encode_typed(chunk));
        }
    }

    pub(super) fn changes<K: Serialize, T: Serialize>(&mut self, changes: &Changes<K, T>, record: &dyn Value) {
        self.list(&changes.added, record);
        self.list(&changes.changed, record);
        self.list(&changes.removed, record);
    }
}
