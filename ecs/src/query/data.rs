//! What a query yields for each entity, and the implementation for tuples.

#![allow(unsafe_code)]

use super::{Composed, Matcher, Shapes};
use crate::base::tuples::for_tuples;
use crate::base::width::{InstructionSet, compiled_for, nested};
use crate::component::Stage;
use crate::entity::Entity;
use crate::storage::{ColumnView, Span};

/// Evaluates `$body` for each offset below `$len`, a multiple of 8.
///
/// Four strided values are whole vectors, so the optimizer is given an inner loop of four, which it unrolls even for a
/// fairly long body.
macro_rules! offsets {
    ($offset:ident in $len:ident, $shapes:expr => $body:expr) => {{
        let inner = if const { $shapes.is_strided() } { 4 } else { $len };
        let mut start = 0;
        while start < $len {
            let mut within = 0;
            while within < inner {
                let $offset = start + within;
                $body;
                within += 1;
            }
            start += inner;
        }
    }};
}

/// What a [`Query`](crate::Query) yields: [`Entity`], `&T`, `&mut T`, [`Mut<T>`](crate::Mut),
/// [`Copied<T>`](crate::Copied), [`Present<T>`](crate::Present), an `Option` of one, a tuple of up to 12 of them, which
/// may nest, or a struct of them with [`#[derive(QueryData)]`](macro@crate::QueryData).
///
/// # Safety
/// Not for implementing by hand.
//
// Views and cursors are covariant, and `written` names each column that an item can write. Whoever calls a method
// that makes items has the right to the data for `'a`, asks only for bits of the span, and keeps no two items for one
// entity unless the data is read-only.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be fetched for an entity",
    note = "write `&T`, `&mut T`, `Mut<T>` or `Entity`, an `Option` of one, or a tuple of up to 12 (tuples may nest)",
    note = "a struct of those can be fetched if it has `#[derive(ecs::QueryData)]`"
)]
pub unsafe trait QueryData {
    /// What one entity yields.
    type Item<'a>;
    /// What a run of neighbouring entities yields.
    type Chunk<'a>;
    /// The same data with shared references only.
    type ReadOnly: for<'w> ReadOnlyData<View<'w> = Self::View<'w>>;

    /// The columns, and with them the entities that match.
    #[doc(hidden)]
    type View<'w>: Matcher;
    /// Where the values of one span are.
    #[doc(hidden)]
    type Cursor<'w>: Copy;
    /// Neighbouring values as a slice, which tells the optimizer that they alias nothing.
    #[doc(hidden)]
    type Lane<'w>: Default;
    /// The words in which a loop gathers what `Mut` marks.
    #[doc(hidden)]
    type Marks: Default;
    /// Room for the split or carried values of one item. A `Staging` puts them back.
    #[doc(hidden)]
    type Stage: Stage;

    /// Whether there is a `&mut T`.
    #[doc(hidden)]
    const EAGER: bool = false;
    /// Whether there is a `Mut<T>`.
    #[doc(hidden)]
    const LAZY: bool = false;
    /// Whether it writes a component that keeps versions or stamps.
    #[doc(hidden)]
    const WRITES_HISTORY: bool = false;
    /// How many numbers its values have.
    #[doc(hidden)]
    const SHAPES: Shapes = Shapes::NONE;
    /// Whether there is an `Entity`.
    #[doc(hidden)]
    const IDENTIFIES: bool = false;
    /// The name of a split component that an item refers to. If there is one, only `staged` may make items.
    #[doc(hidden)]
    const SPLIT: Option<&'static str> = None;
    /// Whether every value is a single number or is split, as a masked loop needs.
    #[doc(hidden)]
    const BY_FIELD: bool = true;

    /// The entity, for all items of a type or for none: the order of commands relies on that.
    #[doc(hidden)]
    #[inline(always)]
    fn entity_of(_item: &Self::Item<'_>) -> Option<Entity> {
        None
    }

    /// Calls `visit` with each column that it can write and what was written there in a span: the entities that were
    /// `handed` out for a `&mut T`, and the gathered marks for a `Mut<T>`.
    #[doc(hidden)]
    #[inline(always)]
    fn written<'w>(
        _view: Self::View<'w>,
        _handed: Span<'_>,
        _marks: &Self::Marks,
        _visit: impl Fn(ColumnView<'w>, u64) + Copy,
    ) {
    }

    /// How many entities from `bit` on, at most `len`, can form one chunk.
    #[doc(hidden)]
    #[inline(always)]
    fn run_len(_at: At<'_, Self>, _bit: usize, len: usize) -> usize {
        len
    }

    /// Whether lanes can be made for this span.
    #[doc(hidden)]
    #[inline(always)]
    fn has_lanes(_at: At<'_, Self>) -> bool {
        true
    }

    /// The entities of the span must match. A block must have at least one, and rows be of a group that covers the data.
    #[doc(hidden)]
    unsafe fn cursor<'w>(view: Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w>;

    /// An item that marks its columns by itself. No other thread may mark them, and the span must be prepared.
    #[doc(hidden)]
    unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Self::Item<'a>;

    /// The same for `len` entities, which `run_len` must have admitted.
    #[doc(hidden)]
    unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, len: usize) -> Self::Chunk<'a>;

    /// An item whose writes the caller marks afterwards, as `written` reports them.
    #[doc(hidden)]
    unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a Self::Marks) -> Self::Item<'a>;

    /// `gathered` for data that may be split. The caller drops the stage before it marks or lets go of the entity.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn staged<'a, 'w: 'a>(
        at: At<'w, Self>,
        bit: usize,
        marks: &'a Self::Marks,
        _stage: &'a mut Self::Stage,
    ) -> Self::Item<'a> {
        // SAFETY: nothing in it is split.
        unsafe { Self::gathered(at, bit, marks) }
    }

    /// Gives `code` a cursor of which the optimizer knows that it aliases nothing. The span must be a block with lanes,
    /// and nothing else may use any slot of the blocks that the data writes.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn anchored<'w>(_set: impl InstructionSet, at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
        code(at.cursor);
    }

    /// Gives `code` a cursor for `carry`, into copies of the blocks that the data writes. The span is fit for `anchored`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn copied<'w>(at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
        code(at.cursor);
    }

    /// Fills a new stage with any slot of those copies, which it writes to the blocks when it is put back. The span is
    /// fit for `anchored`, and no bit comes twice. A call of `staged` with the same bit may follow.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn carry<'w>(_at: At<'w, Self>, _copies: Self::Cursor<'w>, _bit: usize, _stage: &mut Self::Stage) {}

    /// The span must have lanes, and all `len` entities.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn lane<'w>(_at: At<'w, Self>, _bit: usize, _len: usize) -> Self::Lane<'w> {
        Default::default()
    }

    /// `gathered` for `bit + offset`, taken from the lane that starts at `bit`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn from_lane<'a, 'w: 'a>(
        _lane: &mut Self::Lane<'w>,
        at: At<'w, Self>,
        bit: usize,
        offset: usize,
        marks: &'a Self::Marks,
    ) -> Self::Item<'a> {
        // SAFETY: the lane is within the span, and the caller takes each of its entities once.
        unsafe { Self::gathered(at, bit + offset, marks) }
    }

    /// Calls `body` with the offset and item of the `LEN` entities from `bit` on, which must be fit for a lane.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn run_lanes<const LEN: usize, Set: InstructionSet>(
        _set: Set,
        at: At<'_, Self>,
        bit: usize,
        marks: &Self::Marks,
        mut body: impl FnMut(usize, Self::Item<'_>),
    ) {
        // SAFETY: the caller has the right to these entities, and each offset comes once.
        unsafe {
            let mut lane = Self::lane(at, bit, LEN);
            offsets!(offset in LEN, Self::SHAPES => body(offset, Self::from_lane(&mut lane, at, bit, offset, marks)));
        }
    }
}

/// [`QueryData`] without `&mut T` and `Mut<T>`.
///
/// # Safety
/// Not for implementing outside this crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not read-only",
    note = "to write, use `#[write]` in a system, and `query_mut` or `query_filtered_mut` on a world"
)]
pub unsafe trait ReadOnlyData: QueryData {}

/// Calls `visit` with each column that `D` can write.
#[inline(always)]
pub(super) fn written_columns<'w, D: QueryData>(view: D::View<'w>, visit: impl Fn(ColumnView<'w>)) {
    if const { D::EAGER || D::LAZY } {
        D::written(
            view,
            Span::block(0, 0),
            &D::Marks::default(),
            #[inline(always)]
            |column, _| visit(column),
        );
    }
}

/// The data of one span.
pub struct At<'w, D: QueryData + ?Sized> {
    pub(super) view: D::View<'w>,
    pub(super) cursor: D::Cursor<'w>,
    pub(super) span: Span<'w>,
}

impl<D: QueryData + ?Sized> Clone for At<'_, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: QueryData + ?Sized> Copy for At<'_, D> {}

impl<'w, D: QueryData> At<'w, D> {
    /// The same span, for the tuple of the fields of a derived struct.
    #[inline(always)]
    pub fn of_fields(self) -> At<'w, D::Fields>
    where
        D: Composed<Fields: QueryData<View<'w> = D::View<'w>, Cursor<'w> = D::Cursor<'w>>>,
    {
        At { view: self.view, cursor: self.cursor, span: self.span }
    }

    /// Also prepares the words that `item` and `chunk` mark. The rows of a span have no word in common.
    ///
    /// # Safety
    /// The span is fit for `cursor`. The caller may write the data, and no other thread marks its columns.
    #[inline(always)]
    pub(super) unsafe fn prepared(view: D::View<'w>, span: Span<'w>) -> Self {
        // SAFETY: the caller vouches for the span, and is alone with the marks.
        unsafe {
            if !span.is_rows() {
                written_columns::<D>(
                    view,
                    #[inline(always)]
                    |column| column.mark(span.block, 0, false),
                );
            }
            Self { view, cursor: D::cursor(view, span), span }
        }
    }
}

/// The `At` of one member of a tuple.
macro_rules! member {
    ($at:ident, $n:tt) => {
        At { view: $at.view.$n, cursor: $at.cursor.$n, span: $at.span }
    };
}

/// A function that takes each lane as a parameter of its own, since only parameters are `noalias`.
macro_rules! kernel {
    ($name:ident $($T:ident $n:tt)*) => { compiled_for! { $name
        #[inline]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe fn $name<'w, const LEN: usize, $($T: QueryData),*>(
            $(mut $T: $T::Lane<'w>,)*
            at: At<'w, ($($T,)*)>,
            bit: usize,
            marks: &($($T::Marks,)*),
            mut body: impl FnMut(usize, <($($T,)*) as QueryData>::Item<'_>),
        ) {
            offsets!(offset in LEN, <($($T,)*)>::SHAPES => {
                // SAFETY: `run_lanes` made each lane at `bit` with this length, and each offset comes once.
                body(offset, unsafe { ($(<$T>::from_lane(&mut $T, member!(at, $n), bit, offset, &marks.$n),)*) })
            });
        }
    } };
}

macro_rules! tuple_data {
    ($($T:ident $n:tt)*) => {
        // SAFETY: an entity matches only if it matches every member, so a span that is fit for the tuple is fit for
        // each. The check of a query's accesses keeps members that write apart from all others.
        #[allow(unused_variables, unused_mut, unused_unsafe, unused_braces, clippy::unused_unit)]
        unsafe impl<$($T: QueryData),*> QueryData for ($($T,)*) {
            type Item<'a> = ($($T::Item<'a>,)*);
            type Chunk<'a> = ($($T::Chunk<'a>,)*);
            type ReadOnly = ($($T::ReadOnly,)*);
            type View<'w> = ($($T::View<'w>,)*);
            type Cursor<'w> = ($($T::Cursor<'w>,)*);
            type Lane<'w> = ($($T::Lane<'w>,)*);
            type Marks = ($($T::Marks,)*);
            type Stage = ($($T::Stage,)*);
            const EAGER: bool = false $(|| $T::EAGER)*;
            const LAZY: bool = false $(|| $T::LAZY)*;
            const WRITES_HISTORY: bool = false $(|| $T::WRITES_HISTORY)*;
            const SHAPES: Shapes = Shapes::NONE$(.and($T::SHAPES))*;
            const IDENTIFIES: bool = false $(|| $T::IDENTIFIES)*;
            const SPLIT: Option<&'static str> = $(if $T::SPLIT.is_some() { $T::SPLIT } else)* { None };
            const BY_FIELD: bool = true $(&& $T::BY_FIELD)*;

            #[inline(always)]
            fn entity_of(item: &Self::Item<'_>) -> Option<Entity> {
                None$(.or($T::entity_of(&item.$n)))*
            }

            #[inline(always)]
            fn written<'w>(
                view: Self::View<'w>,
                handed: Span<'_>,
                marks: &Self::Marks,
                visit: impl Fn(ColumnView<'w>, u64) + Copy,
            ) {
                $(if const { $T::EAGER || $T::LAZY } { $T::written(view.$n, handed, &marks.$n, visit) })*
            }

            #[inline(always)]
            fn run_len(at: At<'_, Self>, bit: usize, mut len: usize) -> usize {
                $(len = $T::run_len(member!(at, $n), bit, len);)*
                len
            }

            #[inline(always)]
            fn has_lanes(at: At<'_, Self>) -> bool {
                true $(&& $T::has_lanes(member!(at, $n)))*
            }

            #[inline(always)]
            unsafe fn cursor<'w>(view: Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
                // SAFETY: the entities of the span match each member.
                unsafe { ($($T::cursor(view.$n, span),)*) }
            }

            #[inline(always)]
            unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Self::Item<'a> {
                // SAFETY: the right to the tuple is the right to each member, and preparing the span covered them all.
                unsafe { ($($T::item(member!(at, $n), bit),)*) }
            }

            #[inline(always)]
            unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, len: usize) -> Self::Chunk<'a> {
                // SAFETY: as in `item`, and `run_len` took the shortest length of any member.
                unsafe { ($($T::chunk(member!(at, $n), bit, len),)*) }
            }

            #[inline(always)]
            unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a Self::Marks) -> Self::Item<'a> {
                // SAFETY: the right to the tuple is the right to each member.
                unsafe { ($($T::gathered(member!(at, $n), bit, &marks.$n),)*) }
            }

            #[inline(always)]
            unsafe fn staged<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a Self::Marks, stage: &'a mut Self::Stage) -> Self::Item<'a> {
                // SAFETY: the right to the tuple is the right to each member.
                unsafe { ($($T::staged(member!(at, $n), bit, &marks.$n, &mut stage.$n),)*) }
            }

            #[inline(always)]
            #[allow(non_snake_case, unused_macros)]
            unsafe fn anchored<'w>(set: impl InstructionSet, at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
                macro_rules! anchor {
                    ($member:ident, $position:tt, $inner:expr) => { <$member>::anchored(set, member!(at, $position), $inner) };
                }
                // SAFETY: what holds for the tuple's blocks holds for each member's, and no two members write one column.
                unsafe { nested!(anchor; code(($($T,)*)); $($T $n)*) }
            }

            #[inline(always)]
            #[allow(non_snake_case, unused_macros)]
            unsafe fn copied<'w>(at: At<'w, Self>, code: impl FnOnce(Self::Cursor<'w>)) {
                macro_rules! copy {
                    ($member:ident, $position:tt, $inner:expr) => { <$member>::copied(member!(at, $position), $inner) };
                }
                // SAFETY: as in `anchored`.
                unsafe { nested!(copy; code(($($T,)*)); $($T $n)*) }
            }

            #[inline(always)]
            unsafe fn carry<'w>(at: At<'w, Self>, copies: Self::Cursor<'w>, bit: usize, stage: &mut Self::Stage) {
                $(
                    // SAFETY: each member gets the copy and the stage that were made for it.
                    unsafe { $T::carry(member!(at, $n), copies.$n, bit, &mut stage.$n) };
                )*
            }

            #[inline(always)]
            unsafe fn lane<'w>(at: At<'w, Self>, bit: usize, len: usize) -> Self::Lane<'w> {
                // SAFETY: the tuple has lanes only if each member does.
                unsafe { ($($T::lane(member!(at, $n), bit, len),)*) }
            }

            #[inline(always)]
            unsafe fn from_lane<'a, 'w: 'a>(
                lane: &mut Self::Lane<'w>,
                at: At<'w, Self>,
                bit: usize,
                offset: usize,
                marks: &'a Self::Marks,
            ) -> Self::Item<'a> {
                // SAFETY: each member gets the lane that was made for it.
                unsafe { ($($T::from_lane(&mut lane.$n, member!(at, $n), bit, offset, &marks.$n),)*) }
            }

            #[inline(always)]
            unsafe fn run_lanes<const LEN: usize, Set: InstructionSet>(
                _: Set,
                at: At<'_, Self>,
                bit: usize,
                marks: &Self::Marks,
                body: impl FnMut(usize, Self::Item<'_>),
            ) {
                kernel!(baseline $($T $n)*);
                kernel!(wide $($T $n)*);
                // SAFETY: the caller has the right to these entities, and a wide `Set` proves the processor's features.
                unsafe {
                    let lanes = Self::lane(at, bit, LEN);
                    if Set::WIDE {
                        wide::<LEN, $($T),*>($(lanes.$n,)* at, bit, marks, body);
                    } else {
                        baseline::<LEN, $($T),*>($(lanes.$n,)* at, bit, marks, body);
                    }
                }
            }
        }

        // SAFETY: no member writes.
        unsafe impl<$($T: ReadOnlyData),*> ReadOnlyData for ($($T,)*) {}
    };
}
tuple_data!();
for_tuples!(tuple_data);
