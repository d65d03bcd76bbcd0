//! `&T`, `&mut T` and `Mut<T>` as query data.

use super::{At, HasData, QueryData, ReadOnlyData, Span};
use crate::bits::{Bits, Level, Marks, bit as bit_of, ones, run_mask};
use crate::storage::{ColumnView, Place};
use crate::system::{Access, Fetch, Kind};
use crate::world::Has;
use crate::{Component, Mut};
use core::cell::Cell;
use core::slice;

type View = ColumnView<'static>;

impl View {
    /// Where slot 0 of a span is, or null if each value must be looked up.
    ///
    /// # Safety
    /// The column holds `T` and has the values of the span; a span of rows is of its group.
    #[inline(always)]
    unsafe fn span_start<T>(self, span: Span) -> *mut T {
        // SAFETY: same contract.
        unsafe {
            if matches!(self.place, Place::Group(_)) && span.is_rows() {
                let start = self.column.packed.start().cast::<T>().add(span.block * 64);
                // Spares a loop over rows the test in `is_direct`, and the code for its other outcome.
                core::hint::assert_unchecked(!start.is_null());
                start
            } else {
                self.block_start(span.block, span.mask)
            }
        }
    }

    #[inline(always)]
    fn is_direct<T>(self, start: *mut T) -> bool {
        matches!(self.place, Place::Blocks) || !start.is_null()
    }

    /// # Safety
    /// `start` is the `span_start` of `span`, which has `bit`.
    #[inline(always)]
    unsafe fn value<T>(self, start: *mut T, span: Span, bit: usize) -> *mut T {
        // SAFETY: same contract; a span of rows is always direct.
        unsafe { if self.is_direct(start) { start.add(bit) } else { self.locate(span.block * 64 + bit) } }
    }

    /// Marks the entities of `mask` in a span as changed. `shared` says that other threads do too.
    ///
    /// # Safety
    /// The caller may write these values, and unless `shared`, no other thread marks this column.
    #[inline(always)]
    unsafe fn mark(self, span: Span, mask: u64, shared: bool) {
        // SAFETY: same contract; present values are in blocks that the marks have room for.
        unsafe {
            let Some(marks) = self.marks() else { return };
            if span.is_rows() {
                mark_rows(marks, span, mask, shared);
            } else if mask != 0 {
                mark_block(marks, span.block, mask, shared);
            }
        }
    }

    /// Prepares the marks of a block for its guards. The rows of a span have no word in common.
    ///
    /// # Safety
    /// As for `mark`, without `shared`.
    #[inline(always)]
    unsafe fn open(self, span: Span) {
        // SAFETY: same contract.
        unsafe {
            if let Some(marks) = self.marks().filter(|_| !span.is_rows()) {
                marks.open(span.block);
            }
        }
    }

    /// A guard that marks the column itself.
    ///
    /// # Safety
    /// As for `open`, which was called. If the span is of rows, `len` is 1 or the column is untracked.
    #[inline(always)]
    unsafe fn guard<T: ?Sized>(self, value: &mut T, span: Span, bit: usize, len: usize) -> Mut<'_, T> {
        // SAFETY: same contract.
        unsafe {
            let Some(marks) = self.marks() else { return Mut::new(value) };
            let index = span.index(bit);
            if span.is_rows() {
                marks.open(index / 64);
            }
            Mut::marking(value, Some(marks.cell(index / 64)), run_mask(index % 64, len))
        }
    }
}

#[inline(always)]
unsafe fn mark_block(marks: &Marks, block: usize, mask: u64, shared: bool) {
    // SAFETY: the contract of `View::mark`.
    unsafe {
        match shared {
            #[cfg(feature = "parallel")]
            true => marks.mark_shared(block, mask),
            _ => marks.mark(block, mask),
        }
    }
}

#[inline]
unsafe fn mark_rows(marks: &Marks, span: Span, mask: u64, shared: bool) {
    for bit in ones(mask) {
        // SAFETY: the contract of `View::mark`.
        unsafe { mark_block(marks, span.index(bit) / 64, bit_of(span.index(bit)), shared) };
    }
}

/// The address of a value in a lane. Reborrowing the slice would end the items taken from it before.
#[inline(always)]
unsafe fn element<T>(lane: &mut &mut [T], offset: usize) -> *mut T {
    // SAFETY: the caller keeps `offset` within the lane.
    unsafe { (&raw mut **lane).cast::<T>().add(offset) }
}

/// The items that the three kinds of reference have in common.
macro_rules! reference {
    ($lane:ty, $from_raw_parts:ident) => {
        type ReadOnly = &'static T;
        type View = View;
        type Cursor = *mut T;
        type Lane<'a> = $lane;
        const REQUIRES: bool = true;
        const STRIDED: bool = size_of::<T>() > 0 && !size_of::<T>().is_power_of_two();

        #[inline(always)]
        fn word(view: View, level: Level, position: usize) -> u64 {
            view.column.present.level(level, position)
        }

        #[inline(always)]
        unsafe fn admitted(view: View, block: usize) -> u64 {
            // SAFETY: the summary bit of the block is set.
            unsafe { view.column.present.word_unchecked(block) }
        }

        #[inline(always)]
        unsafe fn cursor(view: View, span: Span) -> *mut T {
            // SAFETY: the entities of the span have this component.
            unsafe { view.span_start(span) }
        }

        #[inline(always)]
        unsafe fn open_marks(at: At<Self>) {
            if Self::EAGER || Self::LAZY {
                // SAFETY: the caller alone may mark the column.
                unsafe { at.view.open(at.span) }
            }
        }

        #[inline(always)]
        fn is_tracked(view: View) -> bool {
            (Self::EAGER || Self::LAZY) && view.column.tracker.tracks_changes
        }

        #[inline(always)]
        fn has_lanes(at: At<Self>) -> bool {
            at.view.is_direct(at.cursor)
        }

        #[inline(always)]
        unsafe fn lane<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Lane<'a> {
            // SAFETY: the values are present and adjacent, and the caller has the right to them.
            unsafe { slice::$from_raw_parts(at.cursor.add(bit), len) }
        }
    };
}

// SAFETY: it yields shared references to present values.
unsafe impl<T: Component> QueryData for &T {
    type Item<'a> = &'a T;
    type Chunk<'a> = &'a [T];
    type Marks = ();
    reference!(&'a [T], from_raw_parts);

    #[inline(always)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> &'a T {
        // SAFETY: the value is present, and the caller may read it.
        unsafe { &*at.view.value(at.cursor, at.span, bit) }
    }

    #[inline(always)]
    fn run_len(at: At<Self>, _: usize, len: usize) -> usize {
        if Self::has_lanes(at) { len } else { 1 }
    }

    #[inline(always)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> &'a [T] {
        // SAFETY: `run_len` admitted `len` adjacent values.
        unsafe { slice::from_raw_parts(at.view.value(at.cursor, at.span, bit), len) }
    }

    #[inline(always)]
    unsafe fn from_lane<'a>(lane: &mut &[T], _: At<Self>, _: usize, offset: usize, (): &'a ()) -> &'a T {
        // SAFETY: the offset is within the lane, and the value outlives the lane.
        unsafe { &*lane.as_ptr().add(offset) }
    }
}

// SAFETY: it yields shared references only.
unsafe impl<T: Component> ReadOnlyData for &T {}

// SAFETY: it yields each present value once, and marks it.
unsafe impl<T: Component> QueryData for &mut T {
    type Item<'a> = &'a mut T;
    type Chunk<'a> = &'a mut [T];
    type Marks = ();
    const EAGER: bool = true;
    reference!(&'a mut [T], from_raw_parts_mut);

    #[inline(always)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> &'a mut T {
        // SAFETY: the value is present, and the caller alone may write and mark it.
        unsafe { at.view.guard(&mut *at.view.value(at.cursor, at.span, bit), at.span, bit, 1).into_inner() }
    }

    #[inline(always)]
    fn run_len(at: At<Self>, _: usize, len: usize) -> usize {
        if Self::has_lanes(at) { len } else { 1 }
    }

    #[inline(always)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> &'a mut [T] {
        // SAFETY: `run_len` admitted `len` adjacent values, which the caller alone may write and mark.
        unsafe {
            at.view.mark(at.span, run_mask(bit, len), false);
            slice::from_raw_parts_mut(at.view.value(at.cursor, at.span, bit), len)
        }
    }

    #[inline(always)]
    unsafe fn gathered(at: At<Self>, bit: usize, (): &()) -> &mut T {
        // SAFETY: the value is present, and the caller alone may write it.
        unsafe { &mut *at.view.value(at.cursor, at.span, bit) }
    }

    #[inline(always)]
    unsafe fn commit(at: At<Self>, handed: u64, (): &(), shared: bool) {
        // SAFETY: the caller wrote these values.
        unsafe { at.view.mark(at.span, handed, shared) }
    }

    #[inline(always)]
    unsafe fn commit_group(view: View, members: &Bits, shared: bool) {
        // SAFETY: the caller wrote these values, so the marks have room for them.
        unsafe {
            if let Some(marks) = view.marks() {
                members.words().for_each(|(block, word)| mark_block(marks, block, word, shared));
            }
        }
    }

    #[inline(always)]
    unsafe fn from_lane<'a>(lane: &mut &mut [T], _: At<Self>, _: usize, offset: usize, (): &'a ()) -> &'a mut T {
        // SAFETY: each offset within the lane is taken once, and the value outlives the lane.
        unsafe { &mut *element(lane, offset) }
    }
}

// SAFETY: it yields each present value once, in a guard that marks it.
unsafe impl<T: Component> QueryData for Mut<'_, T> {
    type Item<'a> = Mut<'a, T>;
    type Chunk<'a> = Mut<'a, [T]>;
    type Marks = Cell<u64>;
    const LAZY: bool = true;
    reference!(&'a mut [T], from_raw_parts_mut);

    #[inline(always)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> Mut<'a, T> {
        // SAFETY: the value is present, and the caller alone may write and mark it.
        unsafe { at.view.guard(&mut *at.view.value(at.cursor, at.span, bit), at.span, bit, 1) }
    }

    /// The entities of neighbouring rows need not share a word of marks.
    #[inline(always)]
    fn run_len(at: At<Self>, _: usize, len: usize) -> usize {
        if Self::has_lanes(at) && !at.span.is_rows() { len } else { 1 }
    }

    #[inline(always)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> Mut<'a, [T]> {
        // SAFETY: `run_len` admitted `len` adjacent values, which the caller alone may write and mark.
        unsafe {
            at.view.guard(slice::from_raw_parts_mut(at.view.value(at.cursor, at.span, bit), len), at.span, bit, len)
        }
    }

    #[inline(always)]
    unsafe fn gathered(at: At<Self>, bit: usize, marks: &Cell<u64>) -> Mut<'_, T> {
        // SAFETY: the value is present, and the caller alone may write it.
        Mut::marking(unsafe { &mut *at.view.value(at.cursor, at.span, bit) }, Some(marks), bit_of(bit))
    }

    #[inline(always)]
    unsafe fn commit(at: At<Self>, _: u64, marks: &Cell<u64>, shared: bool) {
        // SAFETY: the caller wrote these values.
        unsafe { at.view.mark(at.span, marks.get(), shared) }
    }

    #[inline(always)]
    unsafe fn from_lane<'a>(
        lane: &mut &mut [T],
        _: At<Self>,
        bit: usize,
        offset: usize,
        marks: &'a Cell<u64>,
    ) -> Mut<'a, T> {
        // SAFETY: each offset within the lane is taken once, and the value outlives the lane.
        Mut::marking(unsafe { &mut *element(lane, offset) }, Some(marks), bit_of(bit + offset))
    }
}

macro_rules! has_reference {
    ($reference:ty, $kind:ident) => {
        // SAFETY: the view reaches the column of `T` alone.
        unsafe impl<W: Has<T>, T: Component> HasData<$reference> for W {
            const ACCESS: Access = Access::One(Kind::$kind, <W as Has<T>>::ID);

            #[inline(always)]
            unsafe fn view(fetch: &Fetch) -> View {
                // SAFETY: `fetch` is of a `W`. A writer of a column with a ledger overlaps with no
                // other writer or observer of it, so it may book the earlier marks.
                unsafe {
                    let view = fetch.column::<W, T>();
                    if const { matches!(Kind::$kind, Kind::Write) && T::TRACKING.has_ledger() } {
                        view.hand_out(fetch.shared);
                    }
                    view
                }
            }

            #[inline(always)]
            unsafe fn restate(view: View) -> View {
                View { place: const { W::CATALOG.components[<W as Has<T>>::ID].place }, ..view }
            }
        }
    };
}
has_reference!(&T, Read);
has_reference!(&mut T, Write);
has_reference!(Mut<'_, T>, Write);
