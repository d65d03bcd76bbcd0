//! Lists of values for code that does not know their type.

#![allow(unsafe_code)]

use super::{OwnedValue, Storable, ValueRef, ValueType};
use crate::base::buffer::Buffer;
use alloc::vec::Vec;
use core::any::TypeId;

/// A `Vec<Option<T>>` for which next to nothing is compiled per `T`. Its methods panic if they are given another
/// type, or a position that has no value.
pub(crate) struct ValueList {
    of: &'static ValueType,
    /// Invariant: it has room for `capacity` values, which is at least one for each entry of `is_live`.
    buffer: Buffer,
    capacity: usize,
    /// Invariant: the list owns a value at each position for which this is set.
    is_live: Vec<bool>,
    /// Invariant: without this, all of `is_live` is set.
    has_gaps: bool,
}

impl ValueList {
    pub(crate) fn new(of: &'static ValueType) -> Self {
        Self { of, buffer: Buffer::new(of.layout(), 0), capacity: 0, is_live: Vec::new(), has_gaps: false }
    }

    /// Adds a value, and returns its position.
    #[inline]
    pub(crate) fn push<T: Storable>(&mut self, value: T) -> usize {
        let (at, slot) = self.extend(const { TypeId::of::<T>() });
        // SAFETY: the slot is new, and was just found to be for a `T`.
        unsafe { (slot as *mut T).write(value) };
        at
    }

    #[inline]
    pub(crate) fn take<T: Storable>(&mut self, at: usize) -> T {
        // SAFETY: the list has given up a value there, which it found to be a `T`.
        unsafe { (self.release(at, const { TypeId::of::<T>() }) as *mut T).read() }
    }

    #[inline]
    pub(crate) fn typed<T: Storable>(&self, at: usize) -> &T {
        // SAFETY: the list owns a value there, which it found to be a `T`.
        unsafe { &*(self.find(at, const { TypeId::of::<T>() }) as *const T) }
    }

    /// All values, of which none may have been taken.
    pub(crate) fn as_slice<T: Storable>(&self) -> &[T] {
        assert!(TypeId::of::<T>() == self.of.id() && !self.has_gaps, "the list has a value of this type everywhere");
        // SAFETY: the list owns a `T` at each position.
        unsafe { core::slice::from_raw_parts(self.buffer.start().cast(), self.is_live.len()) }
    }

    /// The value at a position, with the functions that `of` has for its type.
    #[inline]
    pub(crate) fn get(&self, at: usize, of: &'static ValueType) -> ValueRef<'_> {
        // SAFETY: the list owns a value of that type there, and is borrowed for as long as the result.
        unsafe { ValueRef::at(self.find(at, of.id()), of) }
    }

    /// Gives up a value, and returns its address. That stays valid until the list is changed again.
    #[inline]
    pub(crate) fn release(&mut self, at: usize, id: TypeId) -> *mut u8 {
        let address = self.find(at, id);
        (self.is_live[at], self.has_gaps) = (false, true);
        address
    }

    #[inline]
    fn find(&self, at: usize, id: TypeId) -> *mut u8 {
        assert!(id == self.of.id() && self.is_live[at], "the list has a value of this type there");
        self.address(at)
    }

    #[inline]
    fn address(&self, at: usize) -> *mut u8 {
        self.buffer.start().wrapping_add(at * self.of.size())
    }

    /// Adds a position, which the caller must fill at once. Returns it and its address.
    #[inline]
    fn extend(&mut self, id: TypeId) -> (usize, *mut u8) {
        assert!(id == self.of.id(), "the list is for this type");
        let at = self.is_live.len();
        if at == self.capacity {
            self.reserve(at.max(1));
        }
        self.is_live.push(true);
        (at, self.address(at))
    }

    /// Makes room for more values than there is room for now.
    #[cold]
    pub(crate) fn reserve(&mut self, more: usize) {
        let capacity = self.capacity.saturating_add(more);
        let buffer = Buffer::new(self.of.layout(), capacity);
        // SAFETY: the new buffer is another and no smaller, and the old one drops no values.
        unsafe { buffer.start().copy_from_nonoverlapping(self.buffer.start(), self.buffer.bytes()) };
        (self.buffer, self.capacity) = (buffer, capacity);
    }

    /// If one `Drop` panics, the rest are still dropped.
    fn drop_values(&mut self) {
        let mut rest = scopeguard::guard(self, Self::drop_values);
        while let Some(is_live) = rest.is_live.pop() {
            if is_live {
                // SAFETY: the list owned the value, and has just forgotten its position.
                drop(unsafe { OwnedValue::at(rest.address(rest.is_live.len()), rest.of) });
            }
        }
        scopeguard::ScopeGuard::into_inner(rest);
    }
}

impl Drop for ValueList {
    fn drop(&mut self) {
        if self.of.needs_drop() {
            self.drop_values();
        }
    }
}
