//! Copies one world's values into another's memory.

#![allow(unsafe_code)]

use super::{Column, ColumnRef, Storage};
use crate::base::bits::{Walk, bit, first_run, ones, run_mask};
use crate::component::{Component, Place};
use core::mem::{MaybeUninit, needs_drop};

/// For a `Copy` type this compiles to one `memcpy`. Only as a function of its own does it reliably know
/// that the slices do not overlap.
#[inline(never)]
fn clone_slice<T: Clone>(from: &[T], to: &mut [MaybeUninit<T>]) {
    to.write_clone_of_slice(from);
}

/// A storage that has the shape of another, and waits for the values of each column.
pub(crate) struct StorageCopy<'a> {
    to: &'a mut Storage,
    from: &'a Storage,
}

impl StorageCopy<'_> {
    /// Clones the values of a column, and takes over what its subscribers have yet to see.
    pub(crate) fn column<T: Component + Clone>(&mut self, id: usize) {
        assert!(self.to.columns[id].awaits_copy, "a column is copied once");
        let source = self.from.column::<T>(id);
        // SAFETY: both are of one world type, and the column is as empty as `copy_from` left it.
        unsafe { self.to.clone_values(self.from, source, id) };
        self.to.columns[id].awaits_copy = false;
        self.tracker(id);
    }

    fn tracker(&mut self, id: usize) {
        self.to.columns[id].tracker.copy_from(&self.from.columns[id].tracker, self.from.view(id).values());
    }
}

impl Storage {
    /// Becomes a copy of another storage of the same world type. `fill` must copy every column. If it panics, no
    /// value is left.
    pub(crate) fn copy_from(&mut self, other: &Self, fill: &mut dyn FnMut(StorageCopy<'_>)) {
        assert!(self.world == other.world, "only a world of the same type can be copied");
        self.clear();
        let mut to = scopeguard::guard(self, Self::clear);
        let Self { columns, groups, sectors, columns_by_block, .. } = &mut **to;
        columns_by_block.clone_from(&other.columns_by_block);
        groups.iter_mut().zip(&other.groups).for_each(|(ours, theirs)| ours.copy_from(columns, theirs));
        sectors.iter_mut().zip(&other.sectors).for_each(|(ours, theirs)| ours.copy_from(theirs));
        columns.iter_mut().for_each(|column| column.awaits_copy = true);
        fill(StorageCopy { to: &mut to, from: other });
        assert!(!to.columns.iter().any(|column| column.awaits_copy), "every column is copied");
        scopeguard::ScopeGuard::into_inner(to);
    }

    /// If a `Clone` panics, `present` names the values that need a drop.
    ///
    /// # Safety
    /// This storage has the rows and records of `other`, whose column `id` is `typed`, and no value in that column.
    unsafe fn clone_values<T: Component + Clone>(&mut self, other: &Self, typed: ColumnRef<'_, T>, id: usize) {
        let (source, place) = (typed.view().column(), typed.view().place());
        self.columns[id].grow(source.present.blocks());
        // Without a destructor a half-made copy needs no cleaning up, so rows can be cloned in bulk.
        let bulk_group = match place {
            Place::Group(group) if !needs_drop::<T>() => Some(&other.groups[group as usize]),
            _ => None,
        };
        if let Some(group) = bulk_group {
            // SAFETY: `copy_from` made room for the group's rows, all of which hold a value in `other`.
            unsafe {
                clone_run::<T>(
                    source.packed.start().cast(),
                    self.columns[id].packed.start().cast(),
                    group.owners().len(),
                )
            };
        }
        let (present, mut walk) = (&source.present, Walk::default());
        while let Some(block) = walk.next(present.tops(), |level, position| present.level(level, position)) {
            let word = present.word(block);
            if const { T::__SPLIT.is_some() } {
                // SAFETY: a split type is `Copy` and in the default layout, and both blocks have room for 64 values.
                unsafe {
                    self.columns[id]
                        .blocks
                        .obtain(block)
                        .copy_from_nonoverlapping(source.blocks.start(block), 64 * size_of::<T>())
                };
                continue;
            } else if word == u64::MAX && place == Place::Blocks && !needs_drop::<T>() {
                // SAFETY: the block is full in `other`, and this column is empty.
                walk.pass(block, unsafe { clone_full_blocks::<T>(source, &mut self.columns[id], block) });
                continue;
            }
            let mut loose = match place {
                Place::Blocks => word,
                Place::Group(group) => word & !other.groups[group as usize].members().word(block),
                Place::Sector { .. } => 0,
            };
            let elsewhere = if bulk_group.is_some() { 0 } else { word & !loose };
            while loose != 0 {
                let (start, len) = first_run(loose);
                let column = &mut self.columns[id];
                let to = column.blocks.obtain(block).cast::<T>();
                // SAFETY: these values are in their block in `other`, and their slots here are free.
                unsafe { clone_run(source.blocks.start(block).cast::<T>().add(start), to.add(start), len) };
                if needs_drop::<T>() {
                    column.present.add(block, run_mask(start, len));
                }
                loose &= !run_mask(start, len);
            }
            for index in ones(elsewhere).map(|bit| block * 64 + bit) {
                // SAFETY: `copy_from` gave the entity the same row here, where its slot is free.
                unsafe {
                    self.view(id)
                        .locate(index, size_of::<T>())
                        .cast::<T>()
                        .write(typed.get(index).unwrap_unchecked().clone())
                };
                self.columns[id].present.add(block, bit(index));
            }
        }
        self.columns[id].present.copy_from(present);
    }
}

/// Clones block `first` together with the full blocks under the same summary word that follow it in the memory of
/// both columns. Returns how many that makes.
///
/// # Safety
/// Both hold `T` in the default layout. Block `first` is full in `from`, and `to` has no value from there on.
#[inline]
unsafe fn clone_full_blocks<T: Clone>(from: &Column, to: &mut Column, first: usize) -> usize {
    // SAFETY: a block with values has memory. The run ends within one slab on either side.
    unsafe {
        let (source, target) = (from.blocks.start(first), to.blocks.obtain(first));
        let follows = |&offset: &usize| {
            let (block, bytes) = (first + offset, offset * 64 * size_of::<T>());
            from.present.word(block) == u64::MAX
                && from.blocks.start(block) == source.wrapping_add(bytes)
                && to.blocks.obtain(block) == target.wrapping_add(bytes)
        };
        let mut len = 1 + (1..64 - first % 64).take_while(follows).count();
        if len > 1 && size_of::<T>() != 0 {
            len = len.min(from.blocks.left_in_slab(source)).min(to.blocks.left_in_slab(target));
        }
        clone_run::<T>(source.cast(), target.cast(), len * 64);
        len
    }
}

/// # Safety
/// `from` has `len` live values, and `to` has room for them elsewhere.
#[inline(always)]
unsafe fn clone_run<T: Clone>(from: *const T, to: *mut T, len: usize) {
    // SAFETY: the caller vouches for both ranges, and that they are apart.
    unsafe { clone_slice(core::slice::from_raw_parts(from, len), core::slice::from_raw_parts_mut(to.cast(), len)) }
}
