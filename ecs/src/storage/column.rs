//! One component's values, and the handles through which every layout is read alike.

#![allow(unsafe_code)]

use super::{NO_ROW, Site, Span, Storage};
use crate::base::bits::{Bits, bit, room_for};
use crate::base::blocks::{Blocks, Stripe};
use crate::base::buffer::Buffer;
use crate::base::cell::{BacklogCell, expect_type};
use crate::base::epochs::Stale;
use crate::change::{Tracker, Values, Watch};
use crate::component::{Component, ComponentInfo, Place, ValueRef, lend};
use crate::stream::ErasedStream;
use core::marker::PhantomData;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

/// Invariants: each bit of `present` stands for a live value, and `blocks` has room for as many blocks as `present`.
pub(crate) struct Column {
    pub(super) present: Bits,
    pub(super) blocks: Blocks,
    /// Whether clearing the bit is all that a removal takes.
    pub(super) is_plain: AtomicBool,
    /// Whether it has a log or its tracker marks removals, for one test.
    pub(super) reports_removals: AtomicBool,
    /// Whether a value may have been written through a pin since the epochs were last asked for.
    pub(super) is_exposed: AtomicBool,
    pub(super) tracker: BacklogCell<Tracker>,
    /// The rows of the group that owns this column.
    pub(super) packed: Buffer,
    /// Removals, or the edge log of a relation's marker, if a system reads them.
    pub(super) log: Option<ErasedStream>,
    pub(super) info: &'static ComponentInfo,
    /// The blocks that a copy of the storage which is under way has yet to fill.
    pub(super) stale: Option<Stale>,
    /// In place of those blocks: the only indices whose values can differ, if they are known.
    pub(super) stale_indices: Option<alloc::vec::Vec<u32>>,
}

impl Column {
    pub(super) fn new(info: &'static ComponentInfo) -> Self {
        let has_duties = info.value.needs_drop() || info.has_remove_hook || info.tracking.has_history();
        Self {
            present: Bits::default(),
            blocks: Blocks::new(info.value.layout(), info.may_be_thin()),
            is_plain: (!has_duties && !info.marks_edges && info.place == Place::Blocks).into(),
            reports_removals: false.into(),
            is_exposed: false.into(),
            tracker: BacklogCell::new(Tracker::new(info)),
            packed: Buffer::new(info.value.layout(), 0),
            log: None,
            info,
            stale: None,
            stale_indices: None,
        }
    }

    /// The entity indices that have a value.
    #[inline(always)]
    pub(crate) fn present(&self) -> &Bits {
        &self.present
    }

    #[inline(always)]
    pub(crate) fn info(&self) -> &'static ComponentInfo {
        self.info
    }

    /// With a world that other threads may share, the column must be [settled](ColumnView::settle) first.
    #[inline(always)]
    pub(crate) fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    /// Whether [`Storage::remove_plain`] is all that a removal takes.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain.load(Relaxed)
    }

    #[inline]
    pub(crate) fn log(&self) -> Option<&ErasedStream> {
        self.log.as_ref()
    }

    /// The start of a block, which gets memory for these slots. The values in a thin block may move.
    #[inline(always)]
    pub(super) fn obtain_slots(&mut self, block: usize, slots: u64) -> *mut u8 {
        self.blocks.obtain_slots(block, slots, &self.present)
    }

    /// The same for one index, with less code where it is called.
    #[cold]
    #[inline(never)]
    pub(super) fn obtain_thin_slot(&mut self, index: usize) {
        self.obtain_slots(index / 64, bit(index));
    }

    /// Whether a value for this index would go to a thin block.
    #[inline]
    pub(crate) fn would_be_thin(&self, index: usize) -> bool {
        self.blocks.would_be_thin(index / 64, bit(index), &self.present)
    }

    #[inline]
    pub(super) fn grow(&mut self, blocks: usize) {
        if blocks > self.present.blocks() {
            let blocks = room_for(blocks);
            self.blocks.grow(blocks);
            self.tracker.grow(blocks);
            self.present.grow(blocks);
        }
    }
}

/// A column with what is needed to find its values. Where `place` is a constant, only the code
/// for that layout remains.
#[derive(Clone, Copy)]
pub struct ColumnView<'w> {
    column: &'w Column,
    pub(super) storage: &'w Storage,
    place: Place,
}

/// A view of a column that holds `T`.
pub struct ColumnRef<'w, T>(ColumnView<'w>, PhantomData<&'w T>);

/// A view that reaches the values alone, so that the tracker can be changed beside it.
#[derive(Clone, Copy)]
pub(crate) struct ColumnValues<'w>(ColumnView<'w>);

impl Storage {
    #[inline]
    pub(crate) fn view(&self, id: usize) -> ColumnView<'_> {
        let column = &self.columns[id];
        ColumnView { column, storage: self, place: column.info.place }
    }

    /// # Panics
    /// If the column holds another type.
    #[inline]
    pub(crate) fn column<T: 'static>(&self, id: usize) -> ColumnRef<'_, T> {
        expect_type::<T>(self.columns[id].info.value.id());
        ColumnRef(self.view(id), PhantomData)
    }

    /// [`Storage::view`] without checks, and with a place that can be a constant.
    ///
    /// # Safety
    /// The site is of this storage's layouts.
    #[inline(always)]
    pub(crate) unsafe fn view_at(&self, site: Site) -> ColumnView<'_> {
        // SAFETY: the layouts have a column for each id.
        ColumnView { column: unsafe { self.columns.get_unchecked(site.id) }, storage: self, place: site.place }
    }
}

impl<'w> ColumnView<'w> {
    #[inline(always)]
    pub(crate) fn column(self) -> &'w Column {
        self.column
    }

    #[inline(always)]
    pub(crate) fn present(self) -> &'w Bits {
        &self.column.present
    }

    #[inline(always)]
    pub(crate) fn place(self) -> Place {
        self.place
    }

    #[inline(always)]
    pub(crate) fn values(self) -> ColumnValues<'w> {
        ColumnValues(self)
    }

    /// # Safety
    /// The column holds `T`.
    #[inline(always)]
    pub(crate) unsafe fn typed<T>(self) -> ColumnRef<'w, T> {
        ColumnRef(self, PhantomData)
    }

    /// See [`Blocks::stripes`].
    pub(crate) fn stripes(self, matches: usize) -> impl Iterator<Item = Stripe<'w>> {
        self.column.blocks.stripes(matches)
    }

    #[cfg(feature = "serde")]
    #[inline]
    pub(crate) fn prefetch_value(self, index: usize) {
        if self.present().has(index) {
            // SAFETY: the value is present, and the size is that of its type.
            crate::base::buffer::prefetch(unsafe { self.locate(index, self.column.info.value.size()) });
        }
    }

    /// Version and stamp of a part of the value at `index`, if the column keeps either.
    #[inline(always)]
    pub(crate) fn history(self, index: usize, part: usize) -> Option<(u64, u64)> {
        let tracker = self.column.tracker();
        Some(tracker.versions.as_ref()?.read(self.values(), tracker.marks(Watch::Changed(0)), index, part))
    }

    /// The address of a value of `size` bytes.
    ///
    /// # Safety
    /// The column has a value at `index`, and `size` is that of its type.
    #[inline(always)]
    pub(crate) unsafe fn locate(self, index: usize, size: usize) -> *mut u8 {
        // SAFETY: a present value is in its group's row if it has one, in its sector's record, or
        // else in its block. The ids in `place` come from the layouts that built `storage`.
        unsafe {
            match self.place {
                Place::Blocks => self.column.blocks.slot(index, size),
                Place::Group(id) => match self.storage.groups.get_unchecked(id as usize).row(index) {
                    NO_ROW => self.column.blocks.slot(index, size),
                    row => self.column.packed.start().add(row as usize * size),
                },
                Place::Sector { id, offset, stride } => {
                    self.storage.sectors.get_unchecked(id as usize).record(index, stride as usize).add(offset as usize)
                }
            }
        }
    }

    /// Where the value for bit 0 of a span would be, or null if its values do not lie side by side.
    ///
    /// # Safety
    /// The column has the values of the span, at least one, which are of `size` bytes. Rows are of its group.
    #[inline(always)]
    pub(crate) unsafe fn span_start(self, span: Span<'_>, size: usize) -> *mut u8 {
        // SAFETY: a block with a present bit is within the table, rows in use are within their buffer, and the id in
        // `place` is of this storage.
        unsafe {
            if span.is_rows() {
                return self.column.packed.start().add(span.block * 64 * size);
            }
            let in_slots = match self.place {
                Place::Blocks => true,
                Place::Group(id) => {
                    self.storage.groups.get_unchecked(id as usize).members().word(span.block) & span.mask == 0
                }
                Place::Sector { .. } => false,
            };
            if in_slots { self.column.blocks.start(span.block) } else { core::ptr::null_mut() }
        }
    }
}

impl<'w> Values<'w> for ColumnValues<'w> {
    #[inline(always)]
    fn present(self) -> &'w Bits {
        self.0.present()
    }

    #[inline(always)]
    fn get(self, index: usize) -> Option<ValueRef<'w>> {
        let of = &self.0.column.info.value;
        // SAFETY: the value is present. Only a query writes through a shared storage, and its contract excludes readers.
        self.present().has(index).then(|| unsafe { ValueRef::in_column(self.0.locate(index, of.size()), index, of) })
    }
}

impl<T> Clone for ColumnRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ColumnRef<'_, T> {}

impl<'w, T: Component> ColumnRef<'w, T> {
    #[inline(always)]
    pub(crate) fn view(self) -> ColumnView<'w> {
        self.0
    }

    /// The address of the value at `index`, if there is one.
    #[inline(always)]
    pub(super) fn address(self, index: usize) -> Option<*mut T> {
        // SAFETY: the value is present, and is a `T`.
        if self.0.present().has(index) { Some(unsafe { self.0.locate(index, size_of::<T>()).cast() }) } else { None }
    }

    /// Lends `look` the value at `index`, if there is one.
    #[inline(always)]
    pub(crate) fn lend<R>(self, index: usize, look: impl FnOnce(&T) -> R) -> Option<R> {
        // SAFETY: the value is live, and is read as in `get`.
        Some(unsafe { lend(self.address(index)?, index, look) })
    }

    /// The values of `mask` in a block by ascending index if they are split, and otherwise none.
    #[cfg(feature = "serde")]
    pub(crate) fn joined(self, block: usize, mask: u64) -> impl Iterator<Item = T> {
        let word = if T::__SPLIT.is_some() { self.0.present().word(block) & mask } else { 0 };
        let indices = crate::base::bits::ones(word).map(move |bit| block * 64 + bit);
        // SAFETY: the value is live, and is read as in `get`. A split type is `Copy`.
        indices.filter_map(move |index| Some(unsafe { crate::component::load(self.address(index)?, index) }))
    }

    /// # Panics
    /// If the component is split.
    #[inline(always)]
    pub(crate) fn get(self, index: usize) -> Option<&'w T> {
        assert!(const { T::__SPLIT.is_none() });
        // SAFETY: the value is live. Only a query writes through a shared storage, and its contract excludes readers.
        Some(unsafe { &*self.address(index)? })
    }

    /// The values of a block that is full and in the default layout.
    #[inline(always)]
    #[cfg(feature = "serde")]
    pub(crate) fn full_block(self, block: usize) -> Option<&'w [T; 64]> {
        let is_full = T::__SPLIT.is_none() && self.0.place == Place::Blocks && self.0.present().word(block) == u64::MAX;
        // SAFETY: all 64 slots of the block hold a value, which is read as in `get`.
        is_full.then(|| unsafe { &*self.0.column.blocks.start(block).cast() })
    }

    /// The values of `mask` in a block by ascending index, in runs that lie side by side. They must not be split.
    #[inline]
    #[cfg(feature = "serde")]
    pub(crate) fn runs(self, block: usize, mask: u64) -> impl Iterator<Item = &'w [T]> {
        use crate::base::bits::{first_run, run_mask};
        assert!(const { T::__SPLIT.is_none() });
        let (view, mut word) = (self.0, self.0.present().word(block) & mask);
        core::iter::from_fn(move || {
            let (first, most) = (word != 0).then(|| first_run(word))?;
            let index = block * 64 + first;
            let len = match view.place {
                Place::Blocks => most,
                Place::Group(id) => view.storage.groups[id as usize].adjacent(index, most),
                Place::Sector { .. } => 1,
            };
            word &= !run_mask(first, len);
            // SAFETY: `len` present values lie side by side from this one on, and are read as in `get`.
            Some(unsafe { core::slice::from_raw_parts(self.address(index)?, len) })
        })
    }
}
