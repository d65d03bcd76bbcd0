//! `&T`, `&mut T`, `Mut<T>` and `Copied<T>` as query data.

#![allow(unsafe_code)]

use super::{At, QueryData, ReadOnlyData, Shapes};
use crate::base::bits::{bit as bit_of, run_mask};
use crate::base::blocks::SMALL;
use crate::base::width::InstructionSet;
use crate::change::Mut;
use crate::component::{Component, Place, Staged, load, split_name};
use crate::storage::{ColumnView, Span};
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::slice_from_raw_parts_mut;

/// Whether a blended loop copies a block of `T` to the stack.
const fn is_carried<T>(is_written: bool) -> bool {
    is_written && size_of::<T>() <= 64
}

/// Whether the values of a span lie side by side from `start` on.
#[inline(always)]
fn is_direct<T>(column: ColumnView<'_>, start: *mut T, span: Span<'_>) -> bool {
    span.is_rows() || matches!(column.place(), Place::Blocks) || !start.is_null()
}

/// # Safety
/// The column holds `T`, and `start` is its cursor for the span, which has `bit`.
#[inline(always)]
unsafe fn address<T>(column: ColumnView<'_>, start: *mut T, span: Span<'_>, bit: usize) -> *mut T {
    // SAFETY: the value is present. Rows are always direct, so any other span is a block of indices.
    unsafe {
        if is_direct(column, start, span) {
            // Spares an `Option` of an item a second test.
            core::hint::assert_unchecked(!start.is_null());
            start.add(bit)
        } else {
            column.locate(span.block * 64 + bit, size_of::<T>()).cast()
        }
    }
}

/// The word that a write to `len` values from `bit` on must mark, and its bits there.
///
/// # Safety
/// The caller may write the column, and no other thread marks it. For rows that are `lazy`, `len` is 1.
#[inline(always)]
unsafe fn word_to_mark<'w>(
    column: ColumnView<'w>,
    span: Span<'_>,
    bit: usize,
    len: usize,
    lazy: bool,
) -> (Option<&'w Cell<u64>>, u64) {
    // SAFETY: the caller is alone with the marks.
    unsafe {
        if !span.is_rows() {
            (column.marked_word(span.block), run_mask(bit, len))
        } else if lazy && column.is_tracked() {
            let index = span.index(bit);
            column.mark(index / 64, 0, false);
            (column.marked_word(index / 64), bit_of(index))
        } else {
            column.mark_span(Span { mask: run_mask(bit, len), ..span }, false);
            (None, 0)
        }
    }
}

const fn is_by_field<T: Component>() -> bool {
    T::__SPLIT.is_some() || size_of::<T>() <= align_of::<T>() && size_of::<T>() <= SMALL
}

/// Where a loop gathers the marks of one member, if it has any.
trait Gather {
    #[inline(always)]
    fn word(&self) -> Option<&Cell<u64>> {
        None
    }
}

impl Gather for () {}

impl Gather for Cell<u64> {
    #[inline(always)]
    fn word(&self) -> Option<&Cell<u64>> {
        Some(self)
    }
}

/// `$wrap` makes an item or a chunk from a reference, and the word and bits that a write to it marks.
macro_rules! reference {
    ($data:ty => $item:ty, $chunk:ty; eager $eager:literal, lazy $lazy:literal, $marks:ty; &$($mut:ident)?, &raw $raw:ident, $wrap:expr) => {
        // SAFETY: the view is the column of `T`, which it reports if it can write it, and matches where that has a value.
        unsafe impl<T: Component> QueryData for $data {
            type Item<'a> = $item;
            type Chunk<'a> = $chunk;
            type ReadOnly = &'static T;
            type View<'w> = ColumnView<'w>;
            type Cursor<'w> = *mut T;
            type Lane<'w> = &'w $($mut)? [T];
            type Marks = $marks;
            type Stage = Staged<T, { $eager || $lazy }>;
            const EAGER: bool = $eager;
            const LAZY: bool = $lazy;
            const WRITES_HISTORY: bool = ($eager || $lazy) && T::TRACKING.has_history();
            const SHAPES: Shapes = Shapes::of::<T>($eager || $lazy);
            const SPLIT: Option<&'static str> = split_name::<T>();
            const BY_FIELD: bool = is_by_field::<T>();

            #[inline(always)]
            fn written<'w>(column: ColumnView<'w>, handed: Span<'_>, marks: &$marks, visit: impl Fn(ColumnView<'w>, u64) + Copy) {
                if $eager || $lazy {
                    visit(column, if let Some(word) = marks.word() { word.get() } else { handed.mask });
                }
            }

            /// The entities of neighbouring rows need not share a word of marks.
            #[inline(always)]
            fn run_len(at: At<'_, Self>, _: usize, len: usize) -> usize {
                if Self::has_lanes(at) && !($lazy && at.span.is_rows()) { len } else { 1 }
            }

            #[inline(always)]
            fn has_lanes(at: At<'_, Self>) -> bool {
                is_direct(at.view, at.cursor, at.span)
            }

            #[inline(always)]
            unsafe fn cursor<'w>(column: Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
                // SAFETY: the entities of the span match, so they have a `T`.
                unsafe { column.span_start(span, size_of::<T>()).cast() }
            }

            #[inline(always)]
            unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> $item {
                // SAFETY: the span has `bit`, and the caller has the right to the value and its marks.
                unsafe {
                    let marks = if $eager || $lazy { word_to_mark(at.view, at.span, bit, 1, $lazy) } else { (None, 0) };
                    $wrap(&$($mut)? *address(at.view, at.cursor, at.span, bit), marks.0, marks.1)
                }
            }

            #[inline(always)]
            unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, len: usize) -> $chunk {
                // SAFETY: as in `item`, for `len` values that `run_len` found to be side by side.
                unsafe {
                    let marks = if $eager || $lazy { word_to_mark(at.view, at.span, bit, len, $lazy) } else { (None, 0) };
                    let values = slice_from_raw_parts_mut(address(at.view, at.cursor, at.span, bit), len);
                    $wrap(&$($mut)? *values, marks.0, marks.1)
                }
            }

            #[inline(always)]
            unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a $marks) -> $item {
                // SAFETY: the span has `bit`, and the caller has the right to the value.
                $wrap(unsafe { &$($mut)? *address(at.view, at.cursor, at.span, bit) }, marks.word(), bit_of(bit))
            }

            #[inline(always)]
            unsafe fn staged<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a $marks, stage: &'a mut Self::Stage) -> $item {
                // SAFETY: the span has `bit`, and the caller has the right to the value. One that is staged is in its block.
                unsafe {
                    if const { T::__SPLIT.is_some() } || stage.is_carried() {
                        $wrap(stage.fill(at.cursor.add(bit), bit), marks.word(), bit_of(bit))
                    } else {
                        Self::gathered(at, bit, marks)
                    }
                }
            }

            #[inline(always)]
            unsafe fn anchored<'w>(set: impl InstructionSet, at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
                if const { $eager || $lazy } {
                    // SAFETY: with lanes the cursor is the start of a block, of which nothing else uses any slot.
                    let block = unsafe { &mut *at.cursor.cast::<MaybeUninit<[T; 64]>>() };
                    set.anchor(block, #[inline(always)] |block| code(block.as_mut_ptr().cast()));
                } else {
                    code(at.cursor);
                }
            }

            #[inline(always)]
            unsafe fn copied<'w>(at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
                if const { is_carried::<T>($eager || $lazy) } {
                    // SAFETY: the cursor is the start of a block, of which nothing else uses any slot.
                    let mut copy = BlockCopy(unsafe { at.cursor.cast::<MaybeUninit<[T; 64]>>().read() });
                    // If the optimizer saw that an unchanged slot gets its own bytes, it would mask the store again.
                    core::hint::black_box(&mut copy);
                    code(copy.0.as_mut_ptr().cast());
                } else {
                    code(at.cursor);
                }
            }

            #[inline(always)]
            unsafe fn carry<'w>(at: At<'w, Self>, copy: *mut T, bit: usize, stage: &mut Self::Stage) {
                if const { is_carried::<T>($eager || $lazy) } {
                    // SAFETY: `copied` made the copy under the same condition, and the caller has the whole block.
                    unsafe { stage.carry(copy.add(bit), at.cursor.add(bit), bit) }
                }
            }

            #[inline(always)]
            unsafe fn lane<'w>(at: At<'w, Self>, bit: usize, len: usize) -> Self::Lane<'w> {
                // SAFETY: with lanes the values are side by side, and the caller has the right to all of them.
                unsafe { &$($mut)? *slice_from_raw_parts_mut(at.cursor.add(bit), len) }
            }

            #[inline(always)]
            unsafe fn from_lane<'a, 'w: 'a>(
                lane: &mut Self::Lane<'w>,
                _: At<'w, Self>,
                bit: usize,
                offset: usize,
                marks: &'a $marks,
            ) -> $item {
                // SAFETY: each offset within the lane is taken once. Reborrowing the slice would end earlier items.
                let value = unsafe { &$($mut)? *(&raw $raw **lane).cast::<T>().add(offset) };
                $wrap(value, marks.word(), bit_of(bit + offset))
            }
        }
    };
}

/// The bytes of a block, placed so that no vector of them crosses a cache line.
#[repr(align(32))]
struct BlockCopy<T>(MaybeUninit<[T; 64]>);

#[inline(always)]
fn unmarked<'a, V: ?Sized>(value: &'a V, _: Option<&Cell<u64>>, _: u64) -> &'a V {
    value
}

#[inline(always)]
fn marked<'a, V: ?Sized>(value: &'a mut V, word: Option<&'a Cell<u64>>, mask: u64) -> &'a mut V {
    Mut::marking(value, word, mask).into_inner()
}

reference!(&T => &'a T, &'a [T]; eager false, lazy false, (); &, &raw const, unmarked);
reference!(&mut T => &'a mut T, &'a mut [T]; eager true, lazy false, (); &mut, &raw mut, marked);
reference!(Mut<'_, T> => Mut<'a, T>, Mut<'a, [T]>; eager false, lazy true, Cell<u64>; &mut, &raw mut, Mut::marking);

// SAFETY: it yields shared references only.
unsafe impl<T: Component> ReadOnlyData for &T {}

/// Query data that yields a copy of a `T`. It is how a query looks up or iterates a `#[component(split)]`, and it
/// works for any `Copy` component. Its chunks have one value each.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Clone, Copy)] #[component(split)] struct Position { x: f32, y: f32 }
/// # world! { struct Game { components: [Position] } } let mut game = Game::default();
/// let scout = game.spawn(Position { x: 1.0, y: 2.0 });
/// assert_eq!(game.query::<ecs::Copied<Position>>().get(scout).unwrap().y, 2.0);
/// ```
pub struct Copied<T>(PhantomData<T>);

// SAFETY: it is `&T` with a read of the value.
unsafe impl<T: Component + Copy> QueryData for Copied<T> {
    type Item<'a> = T;
    type Chunk<'a> = [T; 1];
    type ReadOnly = Self;
    type View<'w> = ColumnView<'w>;
    type Cursor<'w> = *mut T;
    type Lane<'w> = ();
    type Marks = ();
    type Stage = ();
    const SHAPES: Shapes = if T::__SPLIT.is_none() { <&T>::SHAPES } else { Shapes::NONE };
    const BY_FIELD: bool = is_by_field::<T>();

    #[inline(always)]
    fn run_len(_: At<'_, Self>, _: usize, _: usize) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn cursor<'w>(column: Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
        // SAFETY: the same entities match.
        unsafe { <&T>::cursor(column, span) }
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Self::Item<'a> {
        // SAFETY: the span has `bit`, and the caller may read the value. A split one is in a block, whose slot that is.
        unsafe { load(address(at.view, at.cursor, at.span, bit), bit) }
    }

    #[inline(always)]
    unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, _: usize) -> Self::Chunk<'a> {
        // SAFETY: the span has `bit`.
        [unsafe { Self::item(at, bit) }]
    }

    #[inline(always)]
    unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, (): &'a ()) -> Self::Item<'a> {
        // SAFETY: the span has `bit`, and a copy marks nothing.
        unsafe { Self::item(at, bit) }
    }
}

// SAFETY: it yields copies.
unsafe impl<T: Component + Copy> ReadOnlyData for Copied<T> {}
