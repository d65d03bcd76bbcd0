//! Handles to a component's value for code that does not know its type.

#![allow(unsafe_code)]

use super::{Component, Storable, lend};
use crate::base::buffer::{Buffer, copy_value};
use crate::base::cell::expect_type;
use core::alloc::Layout;
use core::any::TypeId;
use core::marker::PhantomData;

/// What a type's values take and how they are dropped, cloned and compared.
#[derive(Clone, Copy)]
pub(crate) struct ValueType {
    id: TypeId,
    layout: Layout,
    drop: Option<unsafe fn(*mut u8)>,
    comparison: Option<Comparison>,
}

#[derive(Clone, Copy)]
struct Comparison {
    clone: unsafe fn(Source, *mut u8),
    same_part: unsafe fn(Source, Source, usize) -> bool,
}

/// Where a value is: its address, and its entity index if that is in a column.
#[derive(Clone, Copy)]
struct Source(*const u8, usize);

impl Source {
    /// The index of a value that is in no column.
    const WHOLE: usize = usize::MAX;

    /// # Safety
    /// A `T` lives there.
    #[inline(always)]
    unsafe fn lend<T: Component, R>(self, look: impl FnOnce(&T) -> R) -> R {
        let Self(address, index) = self;
        // SAFETY: only a value in a column can be split.
        unsafe {
            if T::__SPLIT.is_some() && index != Self::WHOLE {
                lend(address.cast_mut().cast(), index, look)
            } else {
                look(&*address.cast())
            }
        }
    }
}

impl ValueType {
    pub(super) const fn of<T: Component>() -> Self {
        // SAFETY: the handles below call these with live values of this type, and `clone` with room for another.
        let comparison = unsafe {
            Comparison {
                clone: |from, to| to.cast::<T>().write(from.lend(T::CLONE.unwrap_unchecked())),
                same_part: |a, b, part| a.lend(|a| b.lend(|b| T::same_part(a, b, part))),
            }
        };
        Self { comparison: if T::CLONE.is_some() { Some(comparison) } else { None }, ..Self::uncompared::<T>() }
    }

    /// For values that are only moved and dropped.
    pub(crate) const fn uncompared<T: Storable>() -> Self {
        // SAFETY: the handles below call it with a live value of this type.
        let drop: unsafe fn(*mut u8) = |value| unsafe { value.cast::<T>().drop_in_place() };
        Self {
            id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            drop: if core::mem::needs_drop::<T>() { Some(drop) } else { None },
            comparison: None,
        }
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> TypeId {
        self.id
    }

    #[inline(always)]
    pub(crate) const fn layout(&self) -> Layout {
        self.layout
    }

    #[inline(always)]
    pub(crate) const fn size(&self) -> usize {
        self.layout.size()
    }

    pub(crate) fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    /// The functions for two values, which must both be of this type.
    #[inline]
    fn comparison_with(&self, other: &Self) -> Comparison {
        assert!(core::ptr::eq(self, other) || self.id == other.id, "the values are of one type");
        self.comparison.expect("a compared component can be cloned")
    }
}

/// A shared reference to a component.
#[derive(Clone, Copy)]
pub(crate) struct ValueRef<'a> {
    source: Source,
    of: &'static ValueType,
    borrow: PhantomData<&'a ()>,
}

impl<'a> ValueRef<'a> {
    /// # Safety
    /// For `'a`, a value of this type lives at the address, and nothing writes it.
    #[inline(always)]
    pub(crate) unsafe fn at(address: *const u8, of: &'static ValueType) -> Self {
        Self { source: Source(address, Source::WHOLE), of, borrow: PhantomData }
    }

    /// # Safety
    /// As for [`ValueRef::at`], with the address that a column has for an entity index.
    #[inline(always)]
    pub(crate) unsafe fn in_column(address: *const u8, index: usize, of: &'static ValueType) -> Self {
        Self { source: Source(address, index), of, borrow: PhantomData }
    }

    pub(crate) fn new<T: 'static>(value: &'a T, of: &'static ValueType) -> Self {
        expect_type::<T>(of.id);
        Self { source: Source(core::ptr::from_ref(value).cast(), Source::WHOLE), of, borrow: PhantomData }
    }

    /// The value, which must not be split.
    #[inline]
    pub(crate) fn typed<T: Component>(self) -> &'a T {
        assert!(const { T::__SPLIT.is_none() });
        // SAFETY: the value lives for `'a`, was just found to be a `T`, and is whole wherever it lies.
        unsafe { &*(self.checked(const { TypeId::of::<T>() }).0 as *const T) }
    }

    /// Lends `look` the value, or a copy if it is split.
    #[inline]
    pub(crate) fn lend<T: Component, R>(self, look: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the value lives for `'a`, and was just found to be a `T`.
        unsafe { self.checked(const { TypeId::of::<T>() }).lend(look) }
    }

    #[inline]
    fn checked(self, id: TypeId) -> Source {
        assert!(id == self.of.id, "the value is of this type");
        self.source
    }

    /// Whether a part is equal in both. Part 0 is the whole value, and tracked fields count from 1.
    #[inline]
    pub(crate) fn same_part(self, other: ValueRef<'_>, part: usize) -> bool {
        // SAFETY: both are live, and `comparison_with` finds them to be of the function's type.
        unsafe { (self.of.comparison_with(other.of).same_part)(self.source, other.source, part) }
    }

    /// # Safety
    /// `slot` is free room for a value of type `of`.
    #[inline]
    pub(crate) unsafe fn clone_to(self, slot: *mut u8, of: &ValueType) {
        // SAFETY: the value is live, and `comparison_with` finds the slot to be for its type.
        unsafe { (self.of.comparison_with(of).clone)(self.source, slot) }
    }
}

/// A component that has left its column, and may still lie there. Dropping this drops it.
pub(crate) struct OwnedValue {
    address: *mut u8,
    of: &'static ValueType,
    /// Its memory after [`OwnedValue::move_out`].
    home: Option<Buffer>,
}

// SAFETY: it is the only owner of a component, and components are `Send`.
unsafe impl Send for OwnedValue {}

impl OwnedValue {
    /// # Safety
    /// A value of this type lives at the address. Nothing else drops it or reuses its memory until the result is
    /// dropped, forgotten or moved out.
    #[inline]
    pub(crate) unsafe fn at(address: *mut u8, of: &'static ValueType) -> Self {
        Self { address, of, home: None }
    }

    /// Moves the value to memory of its own.
    pub(crate) fn move_out(&mut self) {
        let home = Buffer::new(self.of.layout, 1);
        // SAFETY: the value is ours to move, and the new buffer has room for one.
        unsafe { copy_value(self.address, home.start(), self.of.size()) };
        (self.address, self.home) = (home.start(), Some(home));
    }
}

impl Drop for OwnedValue {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the value is ours and of the function's type, and `home` is freed only afterwards.
        self.of.drop.inspect(|drop| unsafe { drop(self.address) });
    }
}
