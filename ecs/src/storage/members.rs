//! The tuple that names a group or a sector, and the typed access to its rows and records.

#![allow(unsafe_code)]

use super::{PinState, Storage};
use crate::base::bits::Bits;
use crate::base::tuples::for_tuples;
use crate::component::{Component, Place};
use crate::entity::Entity;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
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
    const TYPES: &[TypeId];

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
            const TYPES: &[TypeId] = &[$(TypeId::of::<$T>()),*];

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

/// The addresses of the members of a pinned record.
pub(crate) struct Addresses<M: Members>(pub(crate) M::Pointers);

// SAFETY: following a raw pointer takes `unsafe` on any thread.
unsafe impl<M: Members> Send for Addresses<M> {}
// SAFETY: as for `Send`.
unsafe impl<M: Members> Sync for Addresses<M> {}

/// These methods panic unless the group or sector has the members `M`.
impl Storage {
    #[inline]
    fn member_pointers<M: Members>(&self, columns: &[usize], address: impl Fn(usize) -> *mut u8) -> M::Pointers {
        let types = columns.iter().map(|&id| self.columns[id].info.value.id());
        assert!(types.eq(M::TYPES.iter().copied()), "a layout was named by other members than its own");
        M::pointers(|position| address(columns[position]))
    }

    #[inline]
    fn row_starts<M: Members>(&self, group: usize) -> M::Pointers {
        self.member_pointers::<M>(self.groups[group].columns, |id| self.columns[id].packed.start())
    }

    pub(crate) fn rows<M: Members>(&self, group: usize) -> M::Slices<'_> {
        // SAFETY: every row has a value of each member, and the storage is borrowed.
        unsafe { M::slices(self.row_starts::<M>(group), self.groups[group].owners().len()) }
    }

    /// This counts as a write to all of them.
    pub(crate) fn rows_mut<M: Members>(&mut self, group: usize) -> M::SlicesMut<'_> {
        for view in self.groups[group].columns.iter().map(|&id| self.view(id)) {
            // SAFETY: the storage is borrowed mutably.
            unsafe {
                view.begin_writing(false);
                view.mark_rows(&self.groups[group], Bits::NONE, usize::MAX, false);
            }
        }
        // SAFETY: every row has a value of each member, and the storage stays borrowed mutably.
        unsafe { M::slices_mut(self.row_starts::<M>(group), self.groups[group].owners().len()) }
    }

    /// Sorts the rows of a group, stably.
    pub(crate) fn sort_rows<M: Members, K: Ord>(
        &mut self,
        group: usize,
        mut key: impl FnMut(Entity, M::Refs<'_>) -> K,
    ) {
        let (starts, owners) = (self.row_starts::<M>(group), self.groups[group].owners());
        let mut order: Vec<u32> = (0..owners.len() as u32).collect();
        // SAFETY: the row is in use, and nothing writes it during the call.
        order.sort_by_cached_key(|&row| key(owners[row as usize], unsafe { M::refs(starts, row as usize) }));
        self.reorder_rows(group, &order);
    }

    /// Makes row `n` of a group hold what row `order[n]` held. It refuses unless `order` names each row once.
    pub(crate) fn reorder_rows(&mut self, group: usize, order: &[u32]) -> bool {
        self.groups[group].reorder(&mut self.columns, order)
    }

    /// Pins the record of the entity at `index`, if it has one. A member that it lacks has a null address.
    pub(crate) fn pin<M: Members>(&mut self, sector: usize, index: usize) -> Option<(Arc<PinState>, Addresses<M>)> {
        let (state, record) = self.sectors[sector].pin(index)?;
        self.sectors[sector].columns.iter().for_each(|&id| *self.columns[id].is_exposed.get_mut() = true);
        let pointers =
            self.member_pointers::<M>(self.sectors[sector].columns, |id| match self.columns[id].info.place {
                Place::Sector { offset, .. } if self.columns[id].present.has(index) => {
                    record.wrapping_add(offset as usize)
                }
                _ => core::ptr::null_mut(),
            });
        Some((state, Addresses(pointers)))
    }
}
