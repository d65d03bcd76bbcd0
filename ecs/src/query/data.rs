//! What a query yields for each entity, and the implementation for tuples.

use super::Span;
use crate::Entity;
use crate::bits::{Bits, Level};
use crate::system::{Access, Fetch};
use crate::tuples::for_tuples;

/// Evaluates `$body` for each offset below `$len`, a multiple of 8.
///
/// Vectorizing a loop over strided values takes shuffles. Four of them are whole vectors, so the
/// optimizer is given an inner loop of four, which it unrolls even for a fairly long body.
macro_rules! offsets {
    ($offset:ident in $len:ident, $strided:expr => $body:expr) => {{
        let inner = if $strided { 4 } else { $len };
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

/// What a [`Query`](crate::Query) yields: [`Entity`], `&T`, `&mut T`,
/// [`Mut<T>`](crate::Mut), an `Option` of one, or a tuple of up to 12 of them, which may nest.
///
/// # Safety
/// Not for implementing outside this crate. The unsafe methods require that the view is in force,
/// that the entities of `span` match, that `cursor` was made for `span`, and that no two live
/// items are for the same entity unless the data is read-only. `item` and `chunk` of data that
/// writes come after `open_marks` for their span.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be fetched for an entity",
    note = "write `&T`, `&mut T`, `Mut<T>` or `Entity`, an `Option` of one, or a tuple of up to 12 (tuples may nest)"
)]
pub unsafe trait QueryData {
    /// What one entity yields.
    type Item<'a>;
    /// What a run of neighbouring entities yields.
    type Chunk<'a>;
    /// The same data with shared references only.
    type ReadOnly: ReadOnlyData<View = Self::View>;

    #[doc(hidden)]
    type View: Copy + Send + Sync;
    /// Where the values of one span are.
    #[doc(hidden)]
    type Cursor: Copy;
    /// Neighbouring values as a slice, which tells the optimizer that they alias nothing.
    #[doc(hidden)]
    type Lane<'a>;
    /// The words in which the block loop gathers what `Mut` marks.
    #[doc(hidden)]
    type Marks: Default + Clone + Send;

    /// Whether only entities with some component match, which proves them alive.
    #[doc(hidden)]
    const REQUIRES: bool;
    /// Whether there is a `&mut T`.
    #[doc(hidden)]
    const EAGER: bool = false;
    /// Whether there is a `Mut<T>`.
    #[doc(hidden)]
    const LAZY: bool = false;
    /// Whether some value's size is no power of two, as that of three floats.
    #[doc(hidden)]
    const STRIDED: bool = false;
    /// Whether there is an `Entity`.
    #[doc(hidden)]
    const IDENTIFIES: bool = false;

    #[doc(hidden)]
    fn word(view: Self::View, level: Level, position: usize) -> u64;

    /// The leaf word of a block whose bit the middle word has, which spares a bounds check.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn admitted(view: Self::View, block: usize) -> u64 {
        Self::word(view, Level::Leaf, block)
    }

    #[doc(hidden)]
    unsafe fn cursor(view: Self::View, span: Span) -> Self::Cursor;

    /// Prepares the words that `item` and `chunk` mark.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn open_marks(_at: At<Self>) {}

    /// An item that marks its column by itself.
    #[doc(hidden)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> Self::Item<'a>;

    /// The entity, for all items of a type or for none: the order of commands relies on that.
    #[doc(hidden)]
    #[inline(always)]
    fn entity_of(_item: &Self::Item<'_>) -> Option<Entity> {
        None
    }

    /// How many entities from `bit` on, at most `len`, can form one chunk.
    #[doc(hidden)]
    #[inline(always)]
    fn run_len(_at: At<Self>, _bit: usize, len: usize) -> usize {
        len
    }

    #[doc(hidden)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Chunk<'a>;

    /// An item whose changes reach the column in `commit`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn gathered(at: At<Self>, bit: usize, _marks: &Self::Marks) -> Self::Item<'_> {
        // SAFETY: same contract.
        unsafe { Self::item(at, bit) }
    }

    /// Marks `handed` for each `&mut T`, and what was gathered for each `Mut<T>`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn commit(_at: At<Self>, _handed: u64, _marks: &Self::Marks, _shared: bool) {}

    /// Whether `commit` can mark anything: some column is written, and has observers.
    #[doc(hidden)]
    #[inline(always)]
    fn is_tracked(_view: Self::View) -> bool {
        false
    }

    /// Marks all of `members` for each `&mut T`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn commit_group(_view: Self::View, _members: &Bits, _shared: bool) {}

    /// Whether lanes can be made for this span.
    #[doc(hidden)]
    #[inline(always)]
    fn has_lanes(_at: At<Self>) -> bool {
        true
    }

    #[doc(hidden)]
    unsafe fn lane<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Lane<'a>;

    /// `gathered` for `bit + offset`, taken from the lane that starts at `bit`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn from_lane<'a>(
        _lane: &mut Self::Lane<'_>,
        at: At<Self>,
        bit: usize,
        offset: usize,
        marks: &'a Self::Marks,
    ) -> Self::Item<'a> {
        // SAFETY: same contract.
        unsafe { Self::gathered(at, bit + offset, marks) }
    }

    /// Calls `body` with the offset and item of the `LEN` entities from `bit` on.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn run_lanes<const WIDE: bool, const LEN: usize>(
        at: At<Self>,
        bit: usize,
        marks: &Self::Marks,
        mut body: impl FnMut(usize, Self::Item<'_>),
    ) {
        // SAFETY: same contract.
        unsafe {
            let mut lane = Self::lane(at, bit, LEN);
            offsets!(offset in LEN, Self::STRIDED => body(offset, Self::from_lane(&mut lane, at, bit, offset, marks)));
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

/// A world that lists every component of `D`.
///
/// # Safety
/// `ACCESS` covers all that the view can reach.
pub unsafe trait HasData<D: QueryData> {
    /// What the data reads and writes.
    const ACCESS: Access;

    /// # Safety
    /// `fetch` is of this world, and the caller has the right to `ACCESS` while it uses the view.
    unsafe fn view(fetch: &Fetch) -> D::View;

    /// The same view with its constants spelled out again, for code that got it through memory.
    ///
    /// # Safety
    /// The view came from this world's `view`.
    #[inline(always)]
    unsafe fn restate(view: D::View) -> D::View {
        view
    }
}

/// The data of one span.
pub struct At<D: QueryData + ?Sized> {
    pub(crate) view: D::View,
    pub(crate) cursor: D::Cursor,
    pub(crate) span: Span,
}

impl<D: QueryData + ?Sized> Clone for At<D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: QueryData + ?Sized> Copy for At<D> {}

impl<D: QueryData> At<D> {
    /// # Safety
    /// The view is in force, and the entities of `span`, at least one, match `D`.
    #[inline(always)]
    pub(crate) unsafe fn new(view: D::View, span: Span) -> Self {
        // SAFETY: same contract.
        Self { view, cursor: unsafe { D::cursor(view, span) }, span }
    }
}

// SAFETY: it yields nothing.
unsafe impl QueryData for () {
    type Item<'a> = ();
    type Chunk<'a> = ();
    type ReadOnly = ();
    type View = ();
    type Cursor = ();
    type Lane<'a> = ();
    type Marks = ();
    const REQUIRES: bool = false;

    #[inline(always)]
    fn word((): (), _: Level, _: usize) -> u64 {
        u64::MAX
    }
    unsafe fn cursor((): (), _: Span) {}
    unsafe fn item<'a>(_: At<Self>, _: usize) -> Self::Item<'a> {}
    unsafe fn chunk<'a>(_: At<Self>, _: usize, _: usize) -> Self::Chunk<'a> {}
    unsafe fn lane<'a>(_: At<Self>, _: usize, _: usize) -> Self::Lane<'a> {}
}

// SAFETY: it yields nothing.
unsafe impl ReadOnlyData for () {}

// SAFETY: it reaches nothing.
unsafe impl<W> HasData<()> for W {
    const ACCESS: Access = Access::NONE;
    unsafe fn view(_: &Fetch) {}
}

/// The `At` of one member of a tuple.
macro_rules! member {
    ($at:ident, $n:tt) => {
        At { view: $at.view.$n, cursor: $at.cursor.$n, span: $at.span }
    };
}

/// A function that takes each lane as a parameter of its own, since only parameters are `noalias`.
macro_rules! kernel {
    ($(#[$attribute:meta])* $name:ident $($T:ident $n:tt)*) => {
        #[inline]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        $(#[$attribute])*
        unsafe fn $name<const LEN: usize, $($T: QueryData),*>(
            $(mut $T: $T::Lane<'_>,)*
            at: At<($($T,)*)>,
            bit: usize,
            marks: &($($T::Marks,)*),
            mut body: impl FnMut(usize, <($($T,)*) as QueryData>::Item<'_>),
        ) {
            offsets!(offset in LEN, <($($T,)*)>::STRIDED => {
                // SAFETY: the contract of `run_lanes`.
                body(offset, unsafe { ($(<$T>::from_lane(&mut $T, member!(at, $n), bit, offset, &marks.$n),)*) })
            });
        }
    };
}

macro_rules! tuple_data {
    ($($T:ident $n:tt)*) => {
        // SAFETY: each method forwards its contract to the members.
        unsafe impl<$($T: QueryData),*> QueryData for ($($T,)*) {
            type Item<'a> = ($($T::Item<'a>,)*);
            type Chunk<'a> = ($($T::Chunk<'a>,)*);
            type ReadOnly = ($($T::ReadOnly,)*);
            type View = ($($T::View,)*);
            type Cursor = ($($T::Cursor,)*);
            type Lane<'a> = ($($T::Lane<'a>,)*);
            type Marks = ($($T::Marks,)*);
            const REQUIRES: bool = $($T::REQUIRES)||*;
            const EAGER: bool = $($T::EAGER)||*;
            const LAZY: bool = $($T::LAZY)||*;
            const STRIDED: bool = $($T::STRIDED)||*;
            const IDENTIFIES: bool = $($T::IDENTIFIES)||*;

            #[inline(always)]
            fn word(view: Self::View, level: Level, position: usize) -> u64 {
                $($T::word(view.$n, level, position))&*
            }

            #[inline(always)]
            unsafe fn admitted(view: Self::View, block: usize) -> u64 {
                // SAFETY: the middle word of each member has the bit.
                unsafe { $($T::admitted(view.$n, block))&* }
            }

            #[inline(always)]
            unsafe fn cursor(view: Self::View, span: Span) -> Self::Cursor {
                // SAFETY: same contract.
                unsafe { ($($T::cursor(view.$n, span),)*) }
            }

            #[inline(always)]
            unsafe fn open_marks(at: At<Self>) {
                // SAFETY: same contract.
                unsafe { $($T::open_marks(member!(at, $n));)* }
            }

            #[inline(always)]
            unsafe fn item<'a>(at: At<Self>, bit: usize) -> Self::Item<'a> {
                // SAFETY: same contract.
                unsafe { ($($T::item(member!(at, $n), bit),)*) }
            }

            #[inline(always)]
            fn entity_of(item: &Self::Item<'_>) -> Option<Entity> {
                None$(.or($T::entity_of(&item.$n)))*
            }

            #[inline(always)]
            fn run_len(at: At<Self>, bit: usize, mut len: usize) -> usize {
                $(len = $T::run_len(member!(at, $n), bit, len);)*
                len
            }

            #[inline(always)]
            unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Chunk<'a> {
                // SAFETY: same contract.
                unsafe { ($($T::chunk(member!(at, $n), bit, len),)*) }
            }

            #[inline(always)]
            unsafe fn gathered(at: At<Self>, bit: usize, marks: &Self::Marks) -> Self::Item<'_> {
                // SAFETY: same contract.
                unsafe { ($($T::gathered(member!(at, $n), bit, &marks.$n),)*) }
            }

            #[inline(always)]
            unsafe fn commit(at: At<Self>, handed: u64, marks: &Self::Marks, shared: bool) {
                // SAFETY: same contract.
                unsafe { $($T::commit(member!(at, $n), handed, &marks.$n, shared);)* }
            }

            #[inline(always)]
            fn is_tracked(view: Self::View) -> bool {
                $($T::is_tracked(view.$n))||*
            }

            #[inline(always)]
            unsafe fn commit_group(view: Self::View, members: &Bits, shared: bool) {
                // SAFETY: same contract.
                unsafe { $($T::commit_group(view.$n, members, shared);)* }
            }

            #[inline(always)]
            fn has_lanes(at: At<Self>) -> bool {
                $($T::has_lanes(member!(at, $n)))&&*
            }

            #[inline(always)]
            unsafe fn lane<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Lane<'a> {
                // SAFETY: same contract.
                unsafe { ($($T::lane(member!(at, $n), bit, len),)*) }
            }

            #[inline(always)]
            unsafe fn from_lane<'a>(
                lane: &mut Self::Lane<'_>,
                at: At<Self>,
                bit: usize,
                offset: usize,
                marks: &'a Self::Marks,
            ) -> Self::Item<'a> {
                // SAFETY: same contract.
                unsafe { ($($T::from_lane(&mut lane.$n, member!(at, $n), bit, offset, &marks.$n),)*) }
            }

            #[inline(always)]
            unsafe fn run_lanes<const WIDE: bool, const LEN: usize>(
                at: At<Self>,
                bit: usize,
                marks: &Self::Marks,
                body: impl FnMut(usize, Self::Item<'_>),
            ) {
                kernel!(baseline $($T $n)*);
                kernel!(
                    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt"))]
                    wide $($T $n)*
                );
                // SAFETY: same contract; `WIDE` is only set where the processor has these features.
                unsafe {
                    let lanes = Self::lane(at, bit, LEN);
                    if WIDE {
                        wide::<LEN, $($T),*>($(lanes.$n,)* at, bit, marks, body);
                    } else {
                        baseline::<LEN, $($T),*>($(lanes.$n,)* at, bit, marks, body);
                    }
                }
            }
        }

        // SAFETY: no member writes.
        unsafe impl<$($T: ReadOnlyData),*> ReadOnlyData for ($($T,)*) {}

        // SAFETY: the access is that of all members.
        unsafe impl<W: $(HasData<$T> +)* Sized, $($T: QueryData),*> HasData<($($T,)*)> for W {
            const ACCESS: Access = Access::All(&[$(<W as HasData<$T>>::ACCESS),*]);

            #[inline(always)]
            unsafe fn view(fetch: &Fetch) -> ($($T::View,)*) {
                // SAFETY: same contract.
                unsafe { ($(<W as HasData<$T>>::view(fetch),)*) }
            }

            #[inline(always)]
            unsafe fn restate(view: ($($T::View,)*)) -> ($($T::View,)*) {
                // SAFETY: same contract.
                unsafe { ($(<W as HasData<$T>>::restate(view.$n),)*) }
            }
        }
    };
}
for_tuples!(tuple_data);
