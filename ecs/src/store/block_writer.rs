//! Writes plain bundles straight to the blocks of their columns.

#![allow(unsafe_code)]

use super::bundle::MAX_BUNDLE;
use super::{Bundle, BundleInfo, Declared, Sink, Store};
use crate::base::bits::{OneBit, bit, run_mask};
use crate::base::buffer::prefetch;
use crate::component::{Component, store};
use crate::entity::Entities;
use core::marker::PhantomData;

/// The memory of one block in each column of a plain bundle, in the bundle's order.
struct Starts([*mut u8; MAX_BUNDLE]);

impl Starts {
    #[inline(always)]
    fn of<W: Declared, B: Bundle<W>>(mut start_of: impl FnMut(usize) -> *mut u8) -> Self {
        assert!(const { BundleInfo::of::<W, B>().is_plain });
        let mut starts = [core::ptr::null_mut(); MAX_BUNDLE];
        for (start, &id) in starts.iter_mut().zip(const { BundleInfo::of::<W, B>().ids() }) {
            *start = start_of(id);
        }
        Self(starts)
    }

    /// A value that was in the slot is leaked. With `looks_ahead`, this prefetches the memory of later slots.
    ///
    /// # Safety
    /// These are the starts of `B`, nothing else uses their blocks, and `slot` is below 64.
    #[inline(always)]
    unsafe fn write<W, B: Bundle<W>>(&self, slot: usize, bundle: B, looks_ahead: bool) {
        struct Writer<'a> {
            starts: &'a Starts,
            slot: usize,
            position: usize,
            looks_ahead: bool,
        }
        impl<W> Sink<W> for Writer<'_> {
            #[inline(always)]
            fn put<T: Component>(&mut self, value: T) {
                let start = self.starts.0[self.position].cast::<T>();
                // SAFETY: a bundle puts its components in the order of its ids, so this is the start for `T`.
                unsafe { store(start.add(self.slot), self.slot, value) };
                if self.looks_ahead && size_of::<T>() > 0 {
                    prefetch(start.wrapping_add(self.slot + 32));
                }
                self.position += 1;
            }
        }
        bundle.put(&mut Writer { starts: self, slot, position: 0, looks_ahead });
    }
}

impl<W: Declared> Store<W> {
    /// Gives the components of a plain bundle to an entity that lacks them.
    #[inline(always)]
    pub(super) fn put_plain<B: Bundle<W>>(&mut self, block: usize, slot: OneBit, bundle: B) {
        assert!(const { BundleInfo::of::<W, B>().is_plain });
        let (storage, ids) = (&mut self.state_mut().storage, const { BundleInfo::of::<W, B>().ids() });
        // SAFETY: the ids are of this world, and in the default layout. The block is whole once it is occupied, and
        // nothing from then on can panic before the one slot is filled.
        unsafe {
            if const { BundleInfo::of::<W, B>().may_be_thin } {
                storage.widen_thin(ids, const { BundleInfo::of::<W, B>().large }, block);
            }
            storage.occupy_all(ids, const { W::CATALOG.stride() }, block, slot.mask());
            Starts::of::<W, B>(|id| storage.block_in_use(id, block)).write(slot.position(), bundle, false);
        }
    }
}

/// Fills slots of one block, and does the bookkeeping for all of them when it is dropped, also by a panic.
pub(super) struct BlockWriter<'a, W: Declared, B: Bundle<W>, F: FnMut(&mut Entities, u64)> {
    store: &'a mut Store<W>,
    block: usize,
    starts: Starts,
    /// The slots that were written one by one.
    written: u64,
    /// The same for a run of slots, whose loop vectorizes only with a counter.
    run: core::ops::Range<usize>,
    /// Is told which slots were written.
    done: F,
    bundle: PhantomData<B>,
}

impl<'a, W: Declared, B: Bundle<W>, F: FnMut(&mut Entities, u64)> BlockWriter<'a, W, B, F> {
    #[inline(always)]
    pub(super) fn new(store: &'a mut Store<W>, block: usize, done: F) -> Self {
        let starts = Starts::of::<W, B>(|id| store.state_mut().storage.obtain_block(id, block));
        Self { store, block, starts, written: 0, run: 0..0, done, bundle: PhantomData }
    }

    #[inline(always)]
    pub(super) fn entities(&self) -> &Entities {
        &self.store.state().entities
    }

    /// Writes the slot of an entity index.
    #[inline(always)]
    pub(super) fn write(&mut self, index: usize, bundle: B) {
        // SAFETY: `new` obtained these starts for `B`, from a store that is still borrowed.
        unsafe { self.starts.write(index % 64, bundle, false) };
        self.written |= bit(index);
    }

    /// Writes `first` and further bundles to up to `room` slots from `start` on. Returns how many it wrote.
    #[inline(always)]
    pub(super) fn write_run(
        mut self,
        start: usize,
        room: usize,
        first: B,
        more: &mut impl Iterator<Item = B>,
    ) -> usize {
        assert!(start < 64 && (1..=64 - start).contains(&room));
        // Stores wait for their cache lines in turn. A loop over small bundles gains more from being vectorized.
        let looks_ahead = size_of::<B>() >= 64;
        let mut bundle = first;
        self.run = start..start;
        loop {
            // SAFETY: as in `write`, and the run ends within the block.
            unsafe { self.starts.write(self.run.end, bundle, looks_ahead) };
            self.run.end += 1;
            if self.run.end == start + room {
                break;
            }
            let Some(next) = more.next() else { break };
            bundle = next;
        }
        self.run.end - start
    }
}

impl<W: Declared, B: Bundle<W>, F: FnMut(&mut Entities, u64)> Drop for BlockWriter<'_, W, B, F> {
    #[inline(always)]
    fn drop(&mut self) {
        let filled = self.written | if self.run.is_empty() { 0 } else { run_mask(self.run.start, self.run.len()) };
        if filled != 0 {
            let (state, ids) = (self.store.state_mut(), BundleInfo::of::<W, B>().ids());
            (self.done)(&mut state.entities, filled);
            // SAFETY: the ids are of this world, and these slots were written.
            unsafe { state.storage.occupy_all(ids, const { W::CATALOG.stride() }, self.block, filled) };
        }
    }
}
