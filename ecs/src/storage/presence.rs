//! Moves values into and out of any layout, and keeps the presence bits true to them.

#![allow(unsafe_code)]

use super::{GroupTable, NO_ROW, SectorTable, Site, Storage};
use crate::base::bits::{bit, ones};
use crate::base::blocks::{LARGE, SMALL};
use crate::component::{Component, OwnedValue, Place, load, store};
use crate::entity::Entity;

impl Storage {
    /// Which of 64 columns from `64 * word` on have a value in a block. `stride` is that of the storage, for the
    /// caller to pass as a constant.
    #[inline(always)]
    pub(crate) fn columns_in(&self, block: usize, word: usize, stride: usize) -> u64 {
        self.columns_by_block.get(block * stride + word).copied().unwrap_or(0)
    }

    /// Makes a block whole in a column of the default layout, and returns its start.
    #[inline(always)]
    pub(crate) fn obtain_block(&mut self, id: usize, block: usize) -> *mut u8 {
        self.columns[id].blocks.obtain(block)
    }

    /// Makes a block whole in those of the columns in which it is thin. `large` has a bit for the position of each
    /// whose values are [`LARGE`].
    ///
    /// # Safety
    /// The ids are of this storage.
    #[inline(always)]
    pub(crate) unsafe fn widen_thin(&mut self, ids: &[usize], large: u64, block: usize) {
        #[inline(never)]
        fn widen(storage: &mut Storage, ids: &[usize], block: usize) {
            for &id in ids {
                let blocks = &mut storage.columns[id].blocks;
                if blocks.is_thin(block) {
                    blocks.obtain(block);
                }
            }
        }
        let columns = &*self.columns;
        // SAFETY: the caller bounds the ids.
        let is_thin = |id: usize| unsafe { columns.get_unchecked(id) }.blocks.is_thin(block);
        let has_thin = if self.was_shrunk {
            core::hint::cold_path();
            ids.iter().any(|&id| is_thin(id))
        } else {
            // With iterators, this would be a fifth of a spawn in a debug build.
            let (mut any, mut at) = (false, 0);
            while at < ids.len() {
                debug_assert!(large & bit(at) != 0 || !is_thin(ids[at]));
                any |= large & bit(at) != 0 && is_thin(ids[at]);
                at += 1;
            }
            any
        };
        if has_thin {
            core::hint::cold_path();
            widen(self, ids, block);
        }
    }

    /// The start of a block in a column of the default layout.
    ///
    /// # Safety
    /// Column `id` has some value in the block.
    #[inline(always)]
    pub(crate) unsafe fn block_in_use(&self, id: usize, block: usize) -> *mut u8 {
        // SAFETY: a column with a value in the block exists, and has memory for it.
        unsafe { self.columns.get_unchecked(id).blocks.start(block) }
    }

    /// Sets presence bits in columns of the default layout, gives the block memory, and marks the values inserted.
    ///
    /// # Safety
    /// The ids and `stride` are of this storage. `mask` is not zero, and its slots are filled before any use. The
    /// block is thin in none of the columns.
    #[inline(always)]
    pub(crate) unsafe fn occupy_all(&mut self, ids: &[usize], stride: usize, block: usize, mask: u64) {
        let has_all = |words: &[u64]| ids.iter().fold(true, |all, &id| all & (words[id / 64] & bit(id) != 0));
        let is_open = self.columns_by_block.get(block * stride..(block + 1) * stride).is_some_and(has_all);
        if !is_open {
            core::hint::cold_path();
            self.open_blocks(ids, block, mask);
        }
        // SAFETY: the caller bounds the ids, and each of these columns has a value in the block.
        unsafe {
            let columns = &mut *self.columns;
            if is_open {
                ids.iter().for_each(|&id| columns.get_unchecked_mut(id).present.add_to_open(block, mask));
            }
            if ids.iter().fold(false, |any, &id| any | columns.get_unchecked_mut(id).tracker.tracks_insertions()) {
                ids.iter().for_each(|&id| columns.get_unchecked_mut(id).tracker.mark_inserted(block, mask));
            }
        }
    }

    #[inline(never)]
    fn open_blocks(&mut self, ids: &[usize], block: usize, mask: u64) {
        self.cover(block + 1);
        for &id in ids {
            let column = &mut self.columns[id];
            column.grow(block + 1);
            if matches!(column.info.place, Place::Blocks) && column.blocks.ready(block, mask).is_none() {
                column.blocks.obtain(block);
            }
        }
        // Only now, when nothing can fail, since the values are not written yet.
        for &id in ids {
            self.columns_by_block[block * self.stride + id / 64] |= bit(id);
            self.columns[id].present.add(block, mask);
        }
    }

    /// Clears the presence bits of values that were moved out or need no drop.
    ///
    /// # Safety
    /// Column `id` has some value in the block.
    #[inline(always)]
    pub(super) unsafe fn vacate(&mut self, id: usize, block: usize, mask: u64) {
        // SAFETY: a column with a value in the block exists and has room for it.
        if unsafe { self.columns.get_unchecked_mut(id).present.clear_leaf(block, mask) } {
            self.close_block(id, block);
        }
    }

    #[cold]
    #[inline(never)]
    fn close_block(&mut self, id: usize, block: usize) {
        self.columns[id].present.subtract(block, 0);
        self.columns_by_block[block * self.stride + id / 64] &= !bit(id);
    }

    /// Removes the values of `mask` in a block from a column of the default layout. It drops none, and logs none.
    #[inline(always)]
    pub(crate) fn remove_plain(&mut self, id: usize, block: usize, mask: u64) {
        assert!(self.columns[id].info.place == Place::Blocks, "rows and records must be given up one by one");
        if self.columns[id].present.word(block) != 0 {
            // SAFETY: the column was just seen to have a value in the block.
            unsafe { self.vacate(id, block, mask) };
            self.columns[id].tracker.mark_removed(block, mask);
        }
    }

    /// Removes all values of a block if none needs anything else done, and tells whether it did.
    pub(crate) fn remove_plain_block(&mut self, block: usize) -> bool {
        let ids = |storage: &Self, word| {
            ones(storage.columns_in(block, word, storage.stride)).map(move |bit| word * 64 + bit)
        };
        let is_plain = (0..self.stride).flat_map(|word| ids(self, word)).all(|id| self.columns[id].is_plain());
        if is_plain {
            (0..self.stride).for_each(|word| ids(self, word).for_each(|id| self.remove_plain(id, block, u64::MAX)));
        }
        is_plain
    }

    /// Removes an entity's values from those of 64 columns that need nothing else done, as [`Storage::columns_in`]
    /// counts them. Returns the others in which it has a value.
    #[inline(always)]
    pub(crate) fn remove_plain_values(&mut self, index: usize, word: usize, stride: usize) -> u64 {
        let (block, listed, mut others) = (index / 64, self.columns_in(index / 64, word, stride), 0);
        assert!(listed == 0 || stride == self.stride && word < stride);
        for position in ones(listed) {
            let id = word * 64 + position;
            // SAFETY: the column has a value in the block, or it would not be listed for it.
            unsafe {
                let column = self.columns.get_unchecked_mut(id);
                if *column.is_plain.get_mut() {
                    self.vacate(id, block, bit(index));
                } else if column.present.word_unchecked(block) & bit(index) != 0 {
                    others |= bit(position);
                }
            }
        }
        others
    }

    /// Stores a value. Returns the one that a pin still kept in its place, for the caller to drop.
    ///
    /// # Safety
    /// The site is of this storage, holds `T`, and has no value at the entity's index.
    #[inline(always)]
    pub(super) unsafe fn put<T: Component>(&mut self, site: Site, entity: Entity, value: T) -> Option<T> {
        // SAFETY: the slot is for a `T`, and is filled between the two calls.
        unsafe {
            let (slot, is_kept) = self.claim(site, entity, size_of::<T>());
            let displaced = if is_kept { Some(slot.cast::<T>().read()) } else { None };
            store(slot.cast(), entity.slot(), value);
            self.complete(site, entity.slot());
            displaced
        }
    }

    /// The slot for a new value of `size` bytes. With `true`, it holds one that a pin had kept, which is now the caller's.
    ///
    /// # Safety
    /// The site is of this storage, holds values of that size, and has none at the entity's index. The caller fills
    /// the slot with nothing between that can fail, and then calls [`Storage::complete`].
    #[inline(always)]
    pub(super) unsafe fn claim(&mut self, site: Site, entity: Entity, size: usize) -> (*mut u8, bool) {
        let (id, index) = (site.id, entity.slot());
        // SAFETY: each arm yields the free slot that `locate` will find for this entity.
        unsafe {
            match site.place {
                Place::Blocks => {
                    let column = self.columns.get_unchecked_mut(id);
                    if size >= LARGE {
                        column.obtain_slots(index / 64, bit(index));
                    } else if size > SMALL && column.blocks.is_thin(index / 64) {
                        column.obtain_thin_slot(index);
                    }
                    self.occupy(id, index);
                    (self.columns.get_unchecked(id).blocks.slot(index, size), false)
                }
                Place::Group(group) => {
                    let lacking =
                        |&member: &usize| member != id && !self.columns.get_unchecked(member).present.has(index);
                    let slot = if site.members.iter().any(lacking) {
                        self.columns.get_unchecked_mut(id).blocks.obtain(index / 64).add(index % 64 * size)
                    } else {
                        self.groups.get_unchecked_mut(group as usize).join(&mut self.columns, site, entity)
                    };
                    (slot, false)
                }
                Place::Sector { id: sector, offset, .. } => {
                    let sector = &mut self.sectors[sector as usize];
                    let slot = sector.obtain(index).add(offset as usize);
                    (slot, sector.pin_state(index).is_some_and(|pin| pin.disown(id)))
                }
            }
        }
    }

    /// # Safety
    /// The slot that [`Storage::claim`] gave for this site and index was just filled.
    #[inline(always)]
    pub(super) unsafe fn complete(&mut self, site: Site, index: usize) {
        if !matches!(site.place, Place::Blocks) {
            // SAFETY: the column exists, and the value is written.
            unsafe { self.occupy(site.id, index) };
        }
        if let Place::Sector { id: sector, .. } = site.place {
            let is_whole = site.members.iter().all(|&member| self.columns[member].present.has(index));
            self.sectors[sector as usize].set_whole(index, is_whole);
        }
    }

    /// Sets a presence bit.
    ///
    /// # Safety
    /// Column `id` exists, and its slot for `index` is filled before any use.
    #[inline(always)]
    unsafe fn occupy(&mut self, id: usize, index: usize) {
        // SAFETY: the caller bounds the id.
        if !unsafe { self.columns.get_unchecked_mut(id).present.add_to_occupied(index / 64, bit(index)) } {
            core::hint::cold_path();
            self.open_blocks(&[id], index / 64, bit(index));
        }
    }

    /// Removes a value and returns it, unless a pin takes it over.
    ///
    /// # Safety
    /// The site is of this storage, holds `T`, and has a value at `index`, whose address is `slot`.
    #[inline(always)]
    pub(super) unsafe fn take<T: Component>(&mut self, site: Site, index: usize, slot: *mut T) -> Option<T> {
        let Site { id, place, .. } = site;
        // SAFETY: the value is moved out, and its bit cleared without any code between that can panic. A group's
        // row then lacks that member alone, as `leave` expects.
        let value = unsafe {
            let value = if self.leave_to_pin(id, place, index, slot.cast()) { None } else { Some(load(slot, index)) };
            self.vacate(id, index / 64, bit(index));
            if let Place::Group(group) = place
                && let group = self.groups.get_unchecked_mut(group as usize)
                && group.row(index) != NO_ROW
            {
                group.leave(&mut self.columns, site, index);
            }
            value
        };
        if let Place::Sector { id: sector, .. } = place {
            let sector = &mut self.sectors[sector as usize];
            sector.set_whole(index, false);
            if !site.members.iter().any(|&member| self.columns[member].present.has(index)) {
                sector.erase(index);
            }
        }
        value
    }

    /// # Safety
    /// `value` is the live value of column `id` at `index`. On `true` the caller forgets it.
    #[inline(always)]
    unsafe fn leave_to_pin(&self, id: usize, place: Place, index: usize, value: *mut u8) -> bool {
        let Place::Sector { id: sector, .. } = place else { return false };
        let (pin, of) = (self.sectors[sector as usize].pin_state(index), &self.columns[id].info.value);
        // SAFETY: the caller gives the value up, and a record is not reused while it is pinned.
        pin.is_some_and(|pin| pin.adopt(id, || of.needs_drop().then(|| unsafe { OwnedValue::at(value, of) })))
    }

    /// Drops every value and keeps the memory. If one `Drop` panics, the rest are still dropped.
    ///
    /// This relies on `present` and the row tables alone, so it also cleans up after a failed copy.
    pub(crate) fn clear(&mut self) {
        let mut on_panic = scopeguard::guard(&mut *self, Self::clear);
        (0..on_panic.columns.len()).for_each(|id| on_panic.drop_values(id));
        scopeguard::ScopeGuard::into_inner(on_panic);
        self.groups.iter_mut().for_each(GroupTable::clear);
        self.sectors.iter_mut().for_each(SectorTable::clear);
        self.columns_by_block.clear();
        for column in &mut self.columns {
            column.stale = None;
            column.tracker.epochs.touch_all();
            column.tracker.followers.reset();
        }
    }

    fn drop_values(&mut self, id: usize) {
        let needs_drop = self.columns[id].info.value.needs_drop();
        while let Some(index) = needs_drop.then(|| self.columns[id].present.first()).flatten() {
            self.drop_block(id, index / 64);
        }
        self.columns[id].present.clear();
    }

    /// Drops a column's values in one block and clears their bits. The other tables are the caller's business.
    pub(super) fn drop_block(&mut self, id: usize, block: usize) {
        let info = self.columns[id].info;
        for index in ones(self.columns[id].present.word(block)).map(|bit| block * 64 + bit) {
            // SAFETY: the value is present, and its bit is cleared before it is dropped.
            unsafe {
                let value = self.view(id).locate(index, info.value.size());
                self.columns[id].present.remove(index);
                if !self.leave_to_pin(id, info.place, index, value) {
                    drop(OwnedValue::at(value, &info.value));
                }
            }
        }
    }
}
