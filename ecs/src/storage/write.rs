//! The one way from a write to those who follow changes.
//!
//! Whoever writes calls [`ColumnView::begin_writing`], and then [`ColumnView::mark`] for what it wrote or hands out
//! a [`Mut`] that does so. Filters, versions, deltas, epochs and indexes get those marks from the column's tracker, and
//! from nowhere else. With the storage to oneself, [`ColumnMut`] does all this.

#![allow(unsafe_code)]

use super::{ColumnRef, ColumnValues, ColumnView, GroupTable, Site, Span, Storage};
use crate::base::bits::{Bits, Marks, bit, ones};
use crate::base::cell::expect_type;
use crate::change::{Mut, Tracker, VersionTable, Watch};
use crate::component::{Component, Place, load, store};
use crate::entity::Entity;
use crate::stream::Stream;
use core::cell::Cell;
use core::marker::PhantomData;
use core::sync::atomic::Ordering::Relaxed;

/// The methods for a shared storage. `shared` says that other systems or threads are running.
///
/// The planner never lets a writer of a component overlap with one of its subscribers. So while a subscriber
/// looks there are no new marks, and handing them out again touches nothing.
impl<'w> ColumnView<'w> {
    /// Hands the marks so far to the versions and the subscribers.
    ///
    /// # Safety
    /// Nothing writes the component meanwhile, and no subscriber's look began before the last write.
    #[inline]
    pub(crate) unsafe fn hand_out(self, shared: bool) {
        let hand_out = |tracker: &mut Tracker| tracker.hand_out(self.values(), None);
        // SAFETY: only writers make marks, so if there are any, all who use the tracker are starting and come here.
        unsafe { self.column().tracker.catch_up(shared, Tracker::has_marks, hand_out) }
    }

    /// Lends the tracker, and leaves its marks where they are.
    ///
    /// # Safety
    /// Nothing writes the component meanwhile, and `read` looks at no subscriber but the caller's.
    #[cfg(feature = "inspect")]
    pub(crate) unsafe fn peek(self, shared: bool, read: impl FnOnce(&Tracker)) {
        let has_backlog = |tracker: &Tracker| {
            read(tracker);
            false
        };
        // SAFETY: marks are handed out under the lock that this takes, and without a backlog it writes nothing.
        unsafe { self.column().tracker.catch_up(shared, has_backlog, |_| ()) }
    }

    /// Books the earlier writes, so that those that follow get a version of their own.
    ///
    /// # Safety
    /// The caller may write the component, and has not begun to.
    #[inline]
    pub(crate) unsafe fn begin_writing(self, shared: bool) {
        if self.column().info.tracking.has_history() {
            self.column().tracker.is_booked.store(false, Relaxed);
            // SAFETY: a writer of a component with versions overlaps with no other writer or subscriber. Its own system
            // fetches everything before it writes, so a look that it has begun has left no marks.
            unsafe { self.hand_out(shared) }
        }
    }

    #[inline(always)]
    fn marks(self) -> &'w Marks {
        self.column().tracker.marks(Watch::Changed(0))
    }

    /// False if nothing follows the writes, so that marking does nothing.
    #[inline(always)]
    pub(crate) fn is_tracked(self) -> bool {
        self.marks().blocks() != 0
    }

    /// Marks the values of `mask` in a block as written. A `mask` of zero prepares it for [`Self::marked_word`].
    ///
    /// # Safety
    /// The caller may write the component. Other threads mark the column only if all of them say `shared`.
    #[inline(always)]
    pub(crate) unsafe fn mark(self, block: usize, mask: u64, shared: bool) {
        // SAFETY: beside a writer, only other writers use the marks.
        unsafe {
            match shared {
                #[cfg(feature = "parallel")]
                true => self.marks().mark_shared(block, mask),
                _ => _ = self.marks().mark(block, mask),
            }
        }
    }

    /// [`Self::mark`] for the first `spans` spans of a group's rows, but for those of `hidden` entities.
    ///
    /// # Safety
    /// As there.
    #[inline]
    pub(crate) unsafe fn mark_rows(self, group: &GroupTable, hidden: &Bits, spans: usize, shared: bool) {
        if self.is_tracked() {
            // SAFETY: the caller may mark any block.
            unsafe { self.mark_tracked_rows(group, hidden, spans, shared) }
        }
    }

    /// It goes word by word if the spans are all of them.
    ///
    /// # Safety
    /// As for [`Self::mark`].
    unsafe fn mark_tracked_rows(self, group: &GroupTable, hidden: &Bits, spans: usize, shared: bool) {
        // SAFETY: the caller may mark any block.
        let mark = |(block, mask)| unsafe { self.mark(block, mask, shared) };
        let shown = |(block, mask): (usize, u64)| (block, mask & !hidden.word(block));
        match group.owners().get(..spans.saturating_mul(64)).filter(|some| some.len() < group.owners().len()) {
            Some(some) => some.iter().map(|owner| (owner.slot() / 64, bit(owner.slot()))).map(shown).for_each(mark),
            None if hidden.blocks() == 0 => group.members().words().for_each(mark),
            None => group.members().words().map(shown).for_each(mark),
        }
    }

    /// [`Self::mark`] for the entities of a span.
    ///
    /// # Safety
    /// As there.
    #[inline(always)]
    pub(crate) unsafe fn mark_span(self, span: Span<'_>, shared: bool) {
        // SAFETY: the caller may mark any block.
        unsafe {
            match span.owners {
                _ if !self.is_tracked() || span.mask == 0 => {}
                None => self.mark(span.block, span.mask, shared),
                Some(_) => {
                    ones(span.mask).map(|row| span.index(row)).for_each(|at| self.mark(at / 64, bit(at), shared))
                }
            }
        }
    }

    /// The word of a block's marks, for a [`Mut`]. What is added to it counts only if the block was prepared.
    ///
    /// # Safety
    /// As for [`Self::mark`] without `shared`, while the word is in use.
    #[inline(always)]
    pub(crate) unsafe fn marked_word(self, block: usize) -> Option<&'w Cell<u64>> {
        // SAFETY: no other thread marks the column, and a `Cell` stays on this one.
        unsafe { self.marks().marked_word(block) }
    }

    /// Starts a subscriber's look, and gives what has changed for it.
    ///
    /// # Safety
    /// The subscriber is the caller's, and nothing writes the component until the look ends but the caller.
    pub(crate) unsafe fn begin_look(self, position: usize, shared: bool) -> &'w Marks {
        // SAFETY: writers are away. With the marks handed out, nobody else touches this subscriber.
        unsafe {
            self.hand_out(shared);
            let subscriber = self.column().tracker.subscribers[position].write();
            subscriber.begin(self.values());
            &subscriber.pending
        }
    }

    /// Ends the look, and keeps the writes of the subscriber's own system from it.
    ///
    /// # Safety
    /// As for [`Self::begin_look`], whose result is no longer in use, nor is any query of that system.
    pub(crate) unsafe fn end_look(self, position: usize, disabled: &Bits) {
        // SAFETY: the subscriber is the caller's. A system that writes the component and subscribes to it overlaps
        // with no other that uses the tracker.
        unsafe {
            let subscriber = self.column().tracker.subscribers[position].write();
            if disabled.may_have_any() && subscriber.passes_by_disabled {
                subscriber.end_beside(self.values(), disabled);
            } else {
                subscriber.end(self.values());
            }
            if let writer @ Some(_) = subscriber.writer {
                self.column().tracker.write().hand_out(self.values(), writer);
            }
        }
    }
}

impl Storage {
    /// A column's tracker to change, beside its values.
    pub(crate) fn tracker_mut(&mut self, id: usize) -> (&mut Tracker, ColumnValues<'_>) {
        // SAFETY: the storage is borrowed mutably, and the values reach no tracker.
        (unsafe { self.columns[id].tracker.write() }, self.view(id).values())
    }

    /// Hands a column's marks to its versions and subscribers.
    pub(crate) fn hand_out(&mut self, id: usize) {
        let (tracker, values) = self.tracker_mut(id);
        tracker.hand_out(values, None);
    }

    /// The versions and stamps of a column that keeps either, with all marks so far booked.
    pub(crate) fn book_versions(&mut self, id: usize) -> &mut VersionTable {
        self.hand_out(id);
        self.columns[id].tracker.versions.as_mut().expect("the column keeps versions or stamps")
    }

    /// Comes before a write to a value that has a version or a stamp.
    ///
    /// # Safety
    /// The site is of this storage's layouts.
    #[inline(always)]
    unsafe fn book_last_write(&mut self, site: Site, index: usize) {
        // SAFETY: the caller vouches for the site.
        let view = unsafe { self.view_at(site) };
        view.column().tracker.is_booked.store(false, Relaxed);
        if view.marks().has(index) {
            self.hand_out(site.id);
        }
    }

    /// # Panics
    /// If the column holds another type.
    #[inline(always)]
    pub(crate) fn column_mut<T: Component>(&mut self, id: usize) -> ColumnMut<'_, T> {
        expect_type::<T>(self.layouts.components[id].value.id());
        ColumnMut { site: self.layouts.site(id), storage: self, of: PhantomData }
    }

    /// [`Storage::column_mut`] without checks.
    ///
    /// # Safety
    /// The site is of this storage's layouts, and holds `T`.
    #[inline(always)]
    pub(crate) unsafe fn column_mut_at<T: Component>(&mut self, site: Site) -> ColumnMut<'_, T> {
        ColumnMut { storage: self, site, of: PhantomData }
    }
}

/// [`ColumnMut::insert`], compiled once for all components that are not split. Each panics if the column holds another
/// type, or one that is split.
#[cfg(feature = "serde")]
impl Storage {
    /// Moves a value out of a list.
    pub(crate) fn insert_from(&mut self, id: usize, entity: Entity, list: &mut crate::component::ValueList, at: usize) {
        let of = self.columns[id].info.value.id();
        // SAFETY: the list gives up a value of that type, and is not used until this returns.
        unsafe { self.insert_untyped(id, entity, list.release(at, of), of) }
    }

    #[inline]
    pub(crate) fn insert_value<T: Component>(&mut self, id: usize, entity: Entity, value: T) {
        let mut value = core::mem::ManuallyDrop::new(value);
        // SAFETY: it is a `T` that nothing else uses or drops.
        unsafe { self.insert_untyped(id, entity, &raw mut value as *mut u8, const { core::any::TypeId::of::<T>() }) }
    }

    /// The value at `index`, if there is one. It counts as written.
    #[inline]
    pub(crate) fn overwrite<T: Component>(&mut self, id: usize, index: usize) -> Option<&mut T> {
        // The typed way is quicker once it is optimized, but much code for each component.
        if const { !cfg!(debug_assertions) } {
            return self.column_mut::<T>(id).get_mut(index).map(|value| value.into_inner());
        }
        match self.mark_written(id, index, const { core::any::TypeId::of::<T>() }) {
            // SAFETY: the value is live and a whole `T`, and the result takes over the mutable borrow of the storage.
            Some(slot) => Some(unsafe { &mut *(slot as *mut T) }),
            None => None,
        }
    }

    /// Marks the value at `index`, if there is one, and returns its address.
    fn mark_written(&mut self, id: usize, index: usize, of: core::any::TypeId) -> Option<*mut u8> {
        let (info, site) = (self.columns[id].info, self.layouts.site(id));
        assert!(info.value.id() == of && !info.is_split, "the column holds whole values of this type");
        // SAFETY: the site is of this storage, which is borrowed mutably, and only a present value is located.
        unsafe {
            if info.tracking.has_history() {
                self.book_last_write(site, index);
            }
            let view = self.view(id);
            view.present().has(index).then(|| {
                view.mark(index / 64, bit(index), false);
                view.locate(index, info.value.size())
            })
        }
    }

    /// # Safety
    /// The caller gives up a value of type `of` at `from`, and that memory until this returns.
    unsafe fn insert_untyped(&mut self, id: usize, entity: Entity, from: *mut u8, of: core::any::TypeId) {
        let (info, site, index) = (self.columns[id].info, self.layouts.site(id), entity.slot());
        assert!(info.value.id() == of && !info.is_split, "the column holds whole values of this type");
        // SAFETY: the value is ours, and of the column's type. What `spare` drops is the new value until that is
        // swapped with an old one, and it is forgotten if there is none. The site is of this storage, and a slot is
        // claimed only where no value is.
        unsafe {
            let (spare, size) = (crate::component::OwnedValue::at(from, &info.value), info.value.size());
            if let Some(slot) = self.mark_written(id, index, of) {
                return core::ptr::swap_nonoverlapping(from, slot, size);
            }
            let (slot, is_kept) = self.claim(site, entity, size);
            let _kept = if is_kept {
                core::ptr::swap_nonoverlapping(from, slot, size);
                Some(spare)
            } else {
                crate::base::buffer::copy_value(from, slot, size);
                core::mem::forget(spare);
                None
            };
            self.complete(site, index);
            self.columns[id].tracker.mark_inserted(index / 64, bit(index));
        }
    }
}

/// A column of `T` to write. It marks and logs what it does; hooks are the caller's business.
pub(crate) struct ColumnMut<'w, T> {
    storage: &'w mut Storage,
    site: Site,
    of: PhantomData<&'w mut T>,
}

/// What an insertion did.
pub(crate) enum Inserted<T> {
    /// The entity had no value. It holds one that a pin had kept in the place, for the caller to drop.
    Added(Option<T>),
    Replaced(T),
}

impl<'w, T: Component> ColumnMut<'w, T> {
    #[inline(always)]
    pub(crate) fn as_ref(&self) -> ColumnRef<'_, T> {
        // SAFETY: both ways to make this handle establish what the site holds.
        unsafe { self.storage.view_at(self.site).typed() }
    }

    /// The address of a value that is about to be written or removed, whose last write is booked first.
    #[inline(always)]
    fn begin_writing(&mut self, index: usize) -> Option<*mut T> {
        if const { T::TRACKING.has_history() } {
            // SAFETY: both ways to make this handle give it a site of its storage.
            unsafe { self.storage.book_last_write(self.site, index) };
        }
        self.as_ref().address(index)
    }

    /// # Panics
    /// If the component is split.
    #[inline(always)]
    pub(crate) fn get_mut(mut self, index: usize) -> Option<Mut<'w, T>> {
        assert!(const { T::__SPLIT.is_none() });
        let value = self.begin_writing(index)?;
        // SAFETY: the value is live, and the guard takes over the mutable borrow of the whole storage.
        unsafe {
            let view = Storage::view_at(self.storage, self.site);
            Some(Mut::marking(&mut *value, view.marks().mark(index / 64, 0), bit(index)))
        }
    }

    /// Overwrites the value at `index` and returns the old one, or gives `value` back if there is none.
    #[inline(always)]
    pub(crate) fn replace(&mut self, index: usize, value: T) -> Result<T, T> {
        let Some(slot) = self.begin_writing(index) else { return Err(value) };
        // SAFETY: the value is live, and the whole storage is borrowed mutably.
        unsafe {
            let (column, old) = (self.as_ref().view(), load(slot, index));
            store(slot, index, value);
            column.mark(index / 64, bit(index), false);
            Ok(old)
        }
    }

    /// Adds or overwrites the value of an entity.
    #[inline(always)]
    pub(crate) fn insert(&mut self, entity: Entity, value: T) -> Inserted<T> {
        let index = entity.slot();
        match self.replace(index, value) {
            Ok(old) => Inserted::Replaced(old),
            // SAFETY: the site is of this storage, holds `T`, and was just found to have no value there.
            Err(value) => unsafe {
                let displaced = self.storage.put(self.site, entity, value);
                self.storage.columns.get_unchecked_mut(self.site.id).tracker.mark_inserted(index / 64, bit(index));
                Inserted::Added(displaced)
            },
        }
    }

    /// Whether a pin would keep the value at `index` if it were removed.
    #[inline(always)]
    pub(crate) fn is_pinned(&self, index: usize) -> bool {
        let Place::Sector { id, .. } = self.site.place else { return false };
        self.storage.sectors[id as usize].pin_state(index).is_some_and(|pin| pin.is_held())
    }

    /// Removes the value of an entity, if it has one. The log gets it, or else the caller if it `keeps` it.
    #[inline(always)]
    pub(crate) fn remove(&mut self, entity: Entity, keeps: bool) -> Option<T> {
        let (id, index) = (self.site.id, entity.slot());
        let slot = self.begin_writing(index)?;
        if const { T::TRACKING.compare || T::TRACKING.fields > 0 } {
            self.storage.columns[id].tracker.forget_copies(index);
        }
        // SAFETY: the site is of this storage and holds `T`, and `slot` is the address of its value.
        let (value, column) =
            unsafe { (self.storage.take(self.site, index, slot), self.storage.columns.get_unchecked_mut(id)) };
        let (kept, last) = if keeps { (value, None) } else { (None, value) };
        if *column.reports_removals.get_mut() {
            column.tracker.mark_removed(index / 64, bit(index));
            if let Some(log) = &mut column.log {
                log.get_mut::<Stream<(Entity, Option<T>)>>().push((entity, last));
            }
        }
        kept
    }
}
