//! The tuple that names a group or a sector.

use crate::Component;
use crate::tuples::for_tuples;
use core::slice;

/// A tuple of components as `groups` or `sectors` lists it.
///
/// # Safety
/// Not for implementing outside this crate. `address` gives the first value of the member at a
/// position, and the callers of the unsafe methods have the right to `len` values from there.
pub unsafe trait Members: 'static {
    /// `(&[A], &[B], ..)`
    type Slices<'a>;
    /// `(&mut [A], &mut [B], ..)`
    type SlicesMut<'a>;
    /// `(&A, &B, ..)`
    type Refs<'a>;
    /// `(*mut A, *mut B, ..)`
    type Pointers: Copy;

    #[doc(hidden)]
    fn pointers(address: impl Fn(usize) -> *mut u8) -> Self::Pointers;
    #[doc(hidden)]
    unsafe fn slices<'a>(starts: Self::Pointers, len: usize) -> Self::Slices<'a>;
    #[doc(hidden)]
    unsafe fn slices_mut<'a>(starts: Self::Pointers, len: usize) -> Self::SlicesMut<'a>;
    #[doc(hidden)]
    unsafe fn refs<'a>(starts: Self::Pointers, row: usize) -> Self::Refs<'a>;
}

macro_rules! tuple_members {
    ($($T:ident $n:tt)*) => {
        // SAFETY: each position is cast to its own type.
        unsafe impl<$($T: Component),*> Members for ($($T,)*) {
            type Slices<'a> = ($(&'a [$T],)*);
            type SlicesMut<'a> = ($(&'a mut [$T],)*);
            type Refs<'a> = ($(&'a $T,)*);
            type Pointers = ($(*mut $T,)*);

            #[inline]
            fn pointers(address: impl Fn(usize) -> *mut u8) -> Self::Pointers {
                ($(address($n).cast(),)*)
            }

            #[inline]
            unsafe fn slices<'a>(starts: Self::Pointers, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller may read these values.
                unsafe { ($(slice::from_raw_parts(starts.$n, len),)*) }
            }

            #[inline]
            unsafe fn slices_mut<'a>(starts: Self::Pointers, len: usize) -> Self::SlicesMut<'a> {
                // SAFETY: the caller may write these values, and the members differ.
                unsafe { ($(slice::from_raw_parts_mut(starts.$n, len),)*) }
            }

            #[inline]
            unsafe fn refs<'a>(starts: Self::Pointers, row: usize) -> Self::Refs<'a> {
                // SAFETY: the caller may read this row.
                unsafe { ($(&*starts.$n.add(row),)*) }
            }
        }
    };
}
for_tuples!(tuple_members);
