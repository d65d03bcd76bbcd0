//! Copies one world's values into another's memory, in the blocks where the two can differ.
//!
//! The stale values are dropped, the tables of groups and sectors are brought up to date, and the source's values are
//! cloned. An entity outside the stale blocks has the same values in the same rows on both sides.

#![allow(unsafe_code)]

use super::{Column, ColumnRef, Storage};
use crate::base::bits::{Level, bit, first_run, lowest, ones, run_mask};
use crate::base::buffer::prefetch;
use crate::base::epochs::{Stale, is_long};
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
        let (typed, mut stale) = (self.from.column::<T>(id), self.take_stale(id));
        // SAFETY: both are of one world type, whose column this holds `T` and is as `copy_from` left it.
        unsafe {
            if !self.clone_listed(id, &mut stale, clone_one::<T>) {
                self.to.clone_values(self.from, typed, id, &stale);
            }
        }
        self.finish(id, stale);
    }

    fn take_stale(&mut self, id: usize) -> Stale {
        self.to.columns[id].stale.take().expect("a column is copied once")
    }

    /// Clones just the values that differ, if it is known which they are. The blocks in which one comes or goes
    /// become stale.
    ///
    /// # Safety
    /// `clone` is [`clone_one`] for the column's type.
    unsafe fn clone_listed(&mut self, id: usize, stale: &mut Stale, clone: unsafe fn(*const u8, *mut u8)) -> bool {
        /// How many values ahead the memory is asked for.
        const LOOKAHEAD: usize = 32;
        let (to, from) = (&mut self.to.columns[id], &self.from.columns[id]);
        let Some(list) = to.stale_indices.take() else { return false };
        let listed = list.iter().map(|&index| index as usize / 64);
        let refilled = listed.filter(|&block| to.present.word(block) != from.present.word(block));
        if !(is_long(&list, from.present.summarized_blocks()) && to.present.has_words_of(&from.present)) {
            stale.extend(refilled.map(|block| (block / 64, bit(block))));
        }
        let (size, mut waiting, mut count) = (from.info.value.size(), [None; LOOKAHEAD], 0);
        // SAFETY: a block moves only when it first gets memory for the source's slots, and a listed type needs no drop.
        let clone =
            |pair: Option<(*mut u8, *mut u8)>| pair.inspect(|&(source, target)| unsafe { clone(source, target) });
        for index in list.iter().map(|&index| index as usize).filter(|&index| from.present.has(index)) {
            let start = to.obtain_slots(index / 64, from.present.word(index / 64));
            // SAFETY: only a column of whole values in the default layout has a list. This value is present, and its
            // slot here has memory.
            let (source, target) = unsafe { (from.blocks.slot(index, size), start.add(index % 64 * size)) };
            for offset in [0, size.saturating_sub(1)] {
                prefetch(source.wrapping_add(offset));
                prefetch(target.wrapping_add(offset));
            }
            clone(waiting[count % LOOKAHEAD].replace((source, target)));
            count += 1;
        }
        waiting.into_iter().for_each(|pair| _ = clone(pair));
        to.tracker.followers.tell_listed(&list, to.present.blocks());
        to.tracker.epochs.keep_list(list);
        true
    }

    fn finish(&mut self, id: usize, stale: Stale) {
        let Storage { columns, columns_by_block, stride, .. } = &mut *self.to;
        let (ours, theirs) = (&mut columns[id], &self.from.columns[id]);
        ours.present.copy_stale(&theirs.present, &stale, |block, has_values| {
            let word = &mut columns_by_block[block * *stride + id / 64];
            *word = *word & !bit(id) | if has_values { bit(id) } else { 0 };
        });
        let is_inert = ours.info.inertia.is_inert();
        ours.tracker.copy_from(&theirs.tracker, self.from.view(id).values(), is_inert);
        ours.tracker.followers.tell_stale(&stale, ours.present.blocks());
        ours.tracker.epochs.finish(stale);
    }
}

impl Storage {
    /// Becomes a copy of another storage of the same world type. `fill` must copy every column. If it panics, no
    /// value is left.
    pub(crate) fn copy_from(&mut self, other: &Self, fill: &mut dyn FnMut(StorageCopy<'_>)) {
        assert!(self.world == other.world, "only a world of the same type can be copied");
        let mut to = scopeguard::guard(self, Self::clear);
        other.settle();
        (0..to.columns.len()).for_each(|id| to.find_stale(other, id));
        for id in (0..other.columns.len()).filter(|&id| other.columns[id].info.place == Place::Blocks) {
            to.drop_stale(id);
        }
        for (id, theirs) in other.groups.iter().enumerate() {
            let moved = to.groups[id].begin_copy(theirs);
            to.drop_members(theirs.columns, &moved);
            let Self { columns, groups, .. } = &mut **to;
            groups[id].copy_from(columns, theirs, moved);
        }
        for (id, theirs) in other.sectors.iter().enumerate() {
            let moved = to.sectors[id].begin_copy(theirs);
            to.drop_members(theirs.columns, &moved);
            to.sectors[id].copy_from(theirs, moved);
        }
        fill(StorageCopy { to: &mut to, from: other });
        assert!(to.columns.iter().all(|column| column.stale.is_none()), "every column is copied");
        scopeguard::ScopeGuard::into_inner(to);
    }

    fn find_stale(&mut self, other: &Self, id: usize) {
        let (source, used) = (other.view(id).dated(), other.columns[id].present.summarized_blocks());
        self.follow_like(other, id);
        // For its effect on a column that a pin has exposed.
        self.view(id).dated();
        self.cover(used);
        let column = &mut self.columns[id];
        column.grow(other.columns[id].present.blocks());
        if column.info.place == Place::Blocks && !column.blocks.has_room() && !other.columns[id].blocks.has_shelves() {
            // One slab makes for long copies, and can have huge pages.
            column.blocks.expect(other.columns[id].present.words().count());
        }
        column.tracker.abandon_marks();
        let blocks = column.present.summarized_blocks().max(used);
        let (info, epochs) = (column.info, &mut column.tracker.epochs);
        let (stale, indices) = if info.place == Place::Blocks && !info.is_split && !info.value.needs_drop() {
            epochs.begin_listing(blocks, source)
        } else {
            (epochs.begin(blocks, source), None)
        };
        (column.stale, column.stale_indices) = (Some(stale), indices);
    }

    /// Drops the stale values of a layout's members, which include those that have other rows in the source.
    fn drop_members(&mut self, members: &[usize], moved: &Stale) {
        for &id in members {
            self.columns[id].stale.iter_mut().for_each(|stale| stale.add(moved));
            self.drop_stale(id);
        }
    }

    /// Values without a destructor keep their bits, so that only those which differ need be written later.
    fn drop_stale(&mut self, id: usize) {
        let column = &mut self.columns[id];
        if let Some(stale) = column.stale.take_if(|_| column.info.value.needs_drop()) {
            for block in stale.blocks(column.present.summarized_blocks()) {
                if self.columns[id].present.word(block) != 0 {
                    self.drop_block(id, block);
                    self.columns_by_block[block * self.stride + id / 64] &= !bit(id);
                }
            }
            self.columns[id].stale = Some(stale);
        }
    }

    /// If a `Clone` panics, `present` names the values that need a drop.
    ///
    /// # Safety
    /// This storage has the rows and records of `other`, whose column `id` is `typed`. In the stale blocks that column
    /// has nothing to drop.
    unsafe fn clone_values<T: Component + Clone>(
        &mut self,
        other: &Self,
        typed: ColumnRef<'_, T>,
        id: usize,
        stale: &Stale,
    ) {
        let (source, place) = (typed.view().column(), typed.view().place());
        // Without a destructor a half-made copy needs no cleaning up, so rows can be cloned in bulk.
        let is_bulk = matches!(place, Place::Group(_))
            && !needs_drop::<T>()
            && (!source.info.inertia.is_inert() || stale.are_many_of(source.present.summarized_blocks()));
        if let (Place::Group(group), true) = (place, is_bulk) {
            let rows = other.groups[group as usize].owners().len();
            // SAFETY: `copy_from` made room for the group's rows, all of which hold a value in `other`.
            unsafe { clone_run::<T>(source.packed.start().cast(), self.columns[id].packed.start().cast(), rows) };
        }
        for (page, blocks) in stale.pages() {
            prefetch_few([source, &self.columns[id]], page + 1, stale.page(page + 1));
            let mut blocks = blocks & source.present.level(Level::Middle, page);
            while blocks != 0 {
                let (block, column) = (page * 64 + lowest(blocks), &mut self.columns[id]);
                let word = source.present.word(block);
                if word == u64::MAX && place == Place::Blocks && !needs_drop::<T>() && T::__SPLIT.is_none() {
                    // SAFETY: the block is full in `other`, and the run of stale blocks has nothing to drop here.
                    let len = unsafe {
                        let len = full_run(source, column, block, first_run(blocks).1);
                        clone_run::<T>(source.blocks.start(block).cast(), column.blocks.start(block).cast(), len * 64);
                        len
                    };
                    blocks &= !run_mask(block % 64, len);
                    continue;
                }
                blocks &= blocks - 1;
                if const { T::__SPLIT.is_some() } {
                    let to = column.blocks.obtain(block);
                    // SAFETY: a split type is `Copy` and in the default layout, and both blocks have room for 64 values.
                    unsafe { to.copy_from_nonoverlapping(source.blocks.start(block), 64 * size_of::<T>()) };
                    continue;
                }
                let mut loose = match place {
                    Place::Blocks => word,
                    Place::Group(group) => word & !other.groups[group as usize].members().word(block),
                    Place::Sector { .. } => 0,
                };
                let elsewhere = if is_bulk { 0 } else { word & !loose };
                if needs_drop::<T>() && word != 0 {
                    self.columns_by_block[block * self.stride + id / 64] |= bit(id);
                }
                while loose != 0 {
                    let (start, len) = first_run(loose);
                    let to = column.obtain_slots(block, loose).cast::<T>();
                    // SAFETY: these values are in their block in `other`, and their slots here have nothing to drop.
                    unsafe { clone_run(source.blocks.start(block).cast::<T>().add(start), to.add(start), len) };
                    if needs_drop::<T>() {
                        column.present.add(block, run_mask(start, len));
                    }
                    loose &= !run_mask(start, len);
                }
                for index in ones(elsewhere).map(|bit| block * 64 + bit) {
                    // SAFETY: `copy_from` gave the entity the same row here, where its slot has nothing to drop.
                    unsafe {
                        let value = typed.get(index).unwrap_unchecked().clone();
                        self.view(id).locate(index, size_of::<T>()).cast::<T>().write(value);
                    }
                    if needs_drop::<T>() {
                        self.columns[id].present.add(block, bit(index));
                    }
                }
            }
        }
    }
}

/// Asks for the memory of some blocks of a page, unless they are so many that the processor will guess them.
fn prefetch_few(columns: [&Column; 2], page: usize, blocks: u64) {
    if blocks.count_ones() <= 16 {
        ones(blocks).for_each(|bit| columns.iter().for_each(|column| column.blocks.prefetch(page * 64 + bit)));
    }
}

/// How many full blocks, from `first` on and up to `most`, follow each other within one slab of either column. It
/// gives them memory in `to`.
///
/// # Safety
/// Both are in the default layout. Block `first` is full in `from`.
unsafe fn full_run(from: &Column, to: &mut Column, first: usize, most: usize) -> usize {
    // SAFETY: a block with values has memory.
    let (source, target) = (unsafe { from.blocks.start(first) }, to.blocks.obtain(first));
    let (all, size) = (first..first + most, from.info.value.size());
    // One test for all is quicker where it holds, and is made once for a page.
    let is_one_run = first.is_multiple_of(64)
        && from.present.is_full(all.clone())
        && [from, to].iter().all(|column| column.blocks.are_adjacent(all.clone()));
    let follows = |&offset: &usize| {
        let (block, bytes) = (first + offset, offset * 64 * size);
        from.present.word(block) == u64::MAX
            // SAFETY: as above.
            && unsafe { from.blocks.start(block) } == source.wrapping_add(bytes)
            && to.blocks.obtain(block) == target.wrapping_add(bytes)
    };
    match if is_one_run { most } else { 1 + (1..most).take_while(follows).count() } {
        len @ 2.. if size != 0 => len.min(from.blocks.left_in_slab(source)).min(to.blocks.left_in_slab(target)),
        len => len,
    }
}

/// # Safety
/// `from` is a live `T`, and `to` has room for one elsewhere.
unsafe fn clone_one<T: Clone>(from: *const u8, to: *mut u8) {
    // SAFETY: the caller vouches for both. What is at `to` is not dropped, as it counts as uninitialized.
    unsafe { *(to as *mut MaybeUninit<T>) = MaybeUninit::new((*(from as *const T)).clone()) }
}

/// # Safety
/// `from` has `len` live values, and `to` has room for them elsewhere.
#[inline(always)]
unsafe fn clone_run<T: Clone>(from: *const T, to: *mut T, len: usize) {
    // SAFETY: the caller vouches for both ranges, and that they are apart.
    unsafe { clone_slice(core::slice::from_raw_parts(from, len), core::slice::from_raw_parts_mut(to.cast(), len)) }
}
