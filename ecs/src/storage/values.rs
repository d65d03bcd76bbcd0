//! Moves values into and out of any layout. Hooks, logs and change marks are the caller's business.

use super::{ComponentInfo, GroupTable, NO_ROW, Place, SectorTable, Storage};
use crate::Entity;
use crate::bits::bit;
use crate::cell::Defer;

/// A column and what moving its values involves. Where it is a constant, the loops over a group's
/// members unroll into fixed-size copies.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) id: usize,
    pub(crate) place: Place,
    /// The members of its group or sector, if it has one.
    pub(crate) members: &'static [usize],
    pub(crate) components: &'static [ComponentInfo],
}

impl Storage {
    /// Stores a value. Returns the one that a pin still kept in its place, for the caller to drop.
    ///
    /// # Safety
    /// The site is of this world, holds `T`, and has no value at the entity's index.
    #[inline(always)]
    pub(crate) unsafe fn put<T>(&mut self, site: Site, entity: Entity, value: T) -> Option<T> {
        let (id, index) = (site.id, entity.slot());
        let mut displaced = None;
        // SAFETY: each arm yields the free slot that `locate` will find for this entity.
        unsafe {
            let slot: *mut T = match site.place {
                Place::Blocks => {
                    self.occupy(id, index / 64, bit(index));
                    self.columns.get_unchecked(id).blocks.slot(index, size_of::<T>()).cast()
                }
                Place::Group(group) => {
                    let lacking =
                        |&member: &usize| member != id && !self.columns.get_unchecked(member).present.has(index);
                    if site.members.iter().any(lacking) {
                        self.columns.get_unchecked_mut(id).blocks.obtain(index / 64).cast::<T>().add(index % 64)
                    } else {
                        self.groups.get_unchecked_mut(group as usize).join(&mut self.columns, site, entity).cast()
                    }
                }
                Place::Sector { id: sector, offset, .. } => {
                    let sector = &mut self.sectors[sector as usize];
                    let slot = sector.obtain(index).add(offset as usize);
                    if let Some(pin) = sector.pin_state(index) {
                        displaced = pin.disown(id).then(|| slot.cast::<T>().read());
                    }
                    slot.cast()
                }
            };
            slot.write(value);
            if !matches!(site.place, Place::Blocks) {
                self.occupy(id, index / 64, bit(index));
            }
        }
        if let Place::Sector { id: sector, .. } = site.place {
            let is_whole = site.members.iter().all(|&member| self.columns[member].present.has(index));
            self.sectors[sector as usize].set_whole(index, is_whole);
        }
        displaced
    }

    /// Removes a value and returns it, unless a pin takes it over.
    ///
    /// # Safety
    /// The site is of this world, holds `T`, and has a value at `index`.
    #[inline(always)]
    pub(crate) unsafe fn take<T>(&mut self, site: Site, index: usize) -> Option<T> {
        let Site { id, place, .. } = site;
        // SAFETY: the value is present, and is forgotten without any code between that can panic.
        let value = unsafe {
            let slot = self.view_at(id, place).locate::<T>(index);
            let value = if self.leave_to_pin(id, place, index, slot.cast()) { None } else { Some(slot.read()) };
            self.forget(id, index / 64, bit(index));
            value
        };
        match place {
            Place::Blocks => {}
            // SAFETY: the group is of this world. If the entity has a row, the value was just moved out of it.
            Place::Group(group) => unsafe {
                let group = self.groups.get_unchecked_mut(group as usize);
                if group.row(index) != NO_ROW {
                    group.leave(&mut self.columns, site, index);
                }
            },
            Place::Sector { id: sector, .. } => {
                let sector = &mut self.sectors[sector as usize];
                sector.set_whole(index, false);
                if !site.members.iter().any(|&member| self.columns[member].present.has(index)) {
                    sector.erase(index);
                }
            }
        }
        value
    }

    #[inline(always)]
    pub(crate) fn is_pinned(&self, place: Place, index: usize) -> bool {
        let Place::Sector { id, .. } = place else { return false };
        self.sectors[id as usize].pin_state(index).is_some_and(|pin| pin.is_held())
    }

    /// # Safety
    /// `value` is the live value of column `id` at `index`. On `true` the caller forgets it.
    #[inline(always)]
    unsafe fn leave_to_pin(&self, id: usize, place: Place, index: usize, value: *mut u8) -> bool {
        let Place::Sector { id: sector, .. } = place else { return false };
        let pin = self.sectors[sector as usize].pin_state(index);
        // SAFETY: same contract.
        pin.is_some_and(|pin| unsafe { pin.adopt(id, value, self.columns[id].info) })
    }

    /// Drops every value and keeps the memory. If one `Drop` panics, the rest are still dropped.
    ///
    /// This relies on `present` and the row tables alone, so it also cleans up after a failed copy.
    pub(crate) fn clear(&mut self) {
        let this: *mut Self = self;
        // SAFETY: the guard only runs while unwinding, when the loop below no longer uses `self`.
        let resume = Defer::new(move || unsafe { (*this).clear() });
        // SAFETY: this is `self`, reborrowed so that the guard's pointer stays valid.
        let storage = unsafe { &mut *this };
        for id in 0..storage.columns.len() {
            storage.drop_values(id);
        }
        resume.cancel();
        storage.groups.iter_mut().for_each(GroupTable::clear);
        storage.sectors.iter_mut().for_each(SectorTable::clear);
        storage.touched.clear();
    }

    fn drop_values(&mut self, id: usize) {
        let info = self.columns[id].info;
        if let Some(drop) = info.drop {
            while let Some((block, word)) = { self.columns[id].present.words().next() } {
                for index in crate::bits::ones(word).map(|bit| block * 64 + bit) {
                    // SAFETY: the value is present, and its bit is cleared before it is dropped.
                    unsafe {
                        let value = self.view(id).locate_bytes(index);
                        self.columns[id].present.remove(index);
                        if !self.leave_to_pin(id, info.place, index, value) {
                            drop(value);
                        }
                    }
                }
            }
        }
        self.columns[id].present.clear();
    }
}
