//! Copies one world's values into another's memory.

use super::{Column, Place, Storage};
use crate::bits::{Walk, bit, first_run, ones, run_mask};
use core::mem::{MaybeUninit, needs_drop};

/// For a `Copy` type this compiles to one `memcpy`. Only as a function of its own does it reliably know
/// that the slices do not overlap.
#[inline(never)]
fn clone_slice<T: Clone>(from: &[T], to: &mut [MaybeUninit<T>]) {
    to.write_clone_of_slice(from);
}

impl Storage {
    /// Drops all values and takes the shape of `other`.
    ///
    /// # Safety
    /// Both belong to the same world type. Before any other use, the caller either calls
    /// [`Storage::copy_values`] for every column, or [`Storage::clear`].
    pub(crate) unsafe fn copy_shape(&mut self, other: &Self) {
        self.clear();
        self.touched.clone_from(&other.touched);
        for (ours, theirs) in self.groups.iter_mut().zip(&other.groups) {
            ours.copy_from(&mut self.columns, theirs);
        }
        self.sectors.iter_mut().zip(&other.sectors).for_each(|(ours, theirs)| ours.copy_from(theirs));
    }

    /// Clones the values of a column. If a `Clone` panics, `present` names those that need a drop.
    ///
    /// # Safety
    /// Column `id` holds `T`, and is still empty after [`Storage::copy_shape`] from `other`.
    pub(crate) unsafe fn copy_values<T: Clone>(&mut self, other: &Self, id: usize) {
        let source = other.view(id);
        self.columns[id].grow(source.column.present.blocks());
        // Without a destructor a half-made copy needs no cleaning up, so rows can be cloned in bulk.
        let bulk_group = match source.place {
            Place::Group(group) if !needs_drop::<T>() => Some(&other.groups[group as usize]),
            _ => None,
        };
        if let Some(group) = bulk_group {
            // SAFETY: `copy_shape` made room for the group's rows, all of which hold a value in `other`.
            unsafe {
                clone_run::<T>(
                    source.column.packed.start().cast(),
                    self.columns[id].packed.start().cast(),
                    group.owners.len(),
                )
            };
        }
        let (present, mut walk) = (&source.column.present, Walk::default());
        while let Some(block) = walk.next(present.tops(), |level, position| present.level(level, position)) {
            let word = present.word(block);
            if word == u64::MAX && source.place == Place::Blocks && !needs_drop::<T>() {
                // SAFETY: the block is full in `other`, and this column is empty.
                walk.pass(block, unsafe { clone_full_blocks::<T>(source.column, &mut self.columns[id], block) });
                continue;
            }
            let mut loose = match source.place {
                Place::Blocks => word,
                Place::Group(group) => word & !other.groups[group as usize].members.word(block),
                Place::Sector { .. } => 0,
            };
            let elsewhere = if bulk_group.is_some() { 0 } else { word & !loose };
            while loose != 0 {
                let (start, len) = first_run(loose);
                let column = &mut self.columns[id];
                let to = column.blocks.obtain(block).cast::<T>();
                // SAFETY: these values are in their block in `other`, and their slots here are free.
                unsafe { clone_run(source.column.blocks.start(block).cast::<T>().add(start), to.add(start), len) };
                if needs_drop::<T>() {
                    column.present.add(block, run_mask(start, len));
                }
                loose &= !run_mask(start, len);
            }
            for index in ones(elsewhere).map(|bit| block * 64 + bit) {
                // SAFETY: `copy_shape` gave the entity the same row here, where its slot is free.
                unsafe { self.view(id).locate::<T>(index).write((*source.locate::<T>(index)).clone()) };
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
    // SAFETY: same contract.
    unsafe { clone_slice(core::slice::from_raw_parts(from, len), core::slice::from_raw_parts_mut(to.cast(), len)) }
}
