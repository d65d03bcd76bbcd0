//! The span runner, behind every per-entity system and `for_each`. It takes a block or eight adjacent entities at a
//! time where it can, which the optimizer turns into vector code, and goes bit by bit elsewhere.

#![allow(unsafe_code)]

use super::{At, QueryData};
use crate::base::bits::{Bits, bit as bit_of, full_octets, leading_octets, ones, pop_lowest, run_mask};
use crate::base::only_if;
use crate::base::width::InstructionSet;
use crate::component::Staging;
use crate::storage::{ColumnView, GroupTable, Span};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

/// What is known of a loop at compile time. Code is generated only for what it allows.
pub(crate) trait Style {
    /// Whether a group may cover it.
    const ROWS: bool = true;
    /// Whether the body may vectorize, which is worth several copies of it.
    const LANES: bool = true;
    /// The body cannot tell in which order a block's entities come, so all full octets go first.
    const ANY_ORDER: bool = false;
}

/// The style of a loop whose world and body are unknown.
pub(super) struct Anywhere;

impl Style for Anywhere {}

/// The style for single entities.
pub(super) struct OneByOne;

impl Style for OneByOne {
    const LANES: bool = false;
}

/// Writes that are yet to be marked.
pub(super) type Postponed<'w> = Vec<(ColumnView<'w>, Span<'w>)>;

/// How a loop marks its writes, and whom it shares its blocks with.
#[derive(Clone, Copy)]
pub(super) struct Marking<'a, 'w> {
    /// Other threads may be marking the same columns.
    pub(super) shared: bool,
    /// Somebody else marks whole spans of rows for `&mut T`, which is quicker for all of a group at once.
    pub(super) skips_rows: bool,
    /// Nothing else uses any slot of the blocks that it writes, not even one that does not match.
    pub(super) has_blocks: bool,
    /// Takes the writes instead of the columns.
    pub(super) postponed: Option<&'a RefCell<Postponed<'w>>>,
}

impl<'w> Marking<'_, 'w> {
    pub(super) const ALONE: Self = Self { shared: false, skips_rows: false, has_blocks: false, postponed: None };

    /// Marks the entities that were `handed` out for each `&mut T`, and what each `Mut` gathered.
    ///
    /// # Safety
    /// The caller may write the data, and this marking allows for any other thread that marks its columns.
    #[inline(always)]
    unsafe fn mark<D: QueryData>(self, view: D::View<'w>, handed: Span<'w>, marks: &D::Marks) {
        if const { D::EAGER || D::LAZY } {
            D::written(
                view,
                handed,
                marks,
                #[inline(always)]
                |column, mask| match self.postponed {
                    Some(list) => list.borrow_mut().push((column, Span { mask, ..handed })),
                    // SAFETY: the data writes this column.
                    None => unsafe { column.mark_span(Span { mask, ..handed }, self.shared) },
                },
            );
        }
    }
}

/// Marks the first `spans` spans of a group's rows for each `&mut T` when it is dropped, also by a panic.
///
/// Invariant: whoever made it may write those, and `shared` allows for any other thread that marks them.
pub(super) struct FinishedRows<'w, D: QueryData> {
    pub(super) view: D::View<'w>,
    pub(super) group: &'w GroupTable,
    /// The entities that the loop passes by.
    pub(super) hidden: &'w Bits,
    pub(super) spans: usize,
    pub(super) shared: bool,
}

impl<D: QueryData> Drop for FinishedRows<'_, D> {
    #[inline(always)]
    fn drop(&mut self) {
        let Self { view, group, hidden, spans, shared } = *self;
        if const { D::EAGER } && spans > 0 {
            let mark = |column: ColumnView<'_>, mask| {
                if mask != 0 {
                    // SAFETY: the invariant covers each column that the data writes.
                    unsafe { column.mark_rows(group, hidden, spans, shared) }
                }
            };
            D::written(view, Span::block(0, u64::MAX), &D::Marks::default(), mark);
        }
    }
}

/// A span whose items are being handed out. Dropping it marks those, also after a panic.
///
/// Invariant: whoever made it meets the conditions of [`run_span`].
struct Handout<'a, 'w, D: QueryData> {
    at: At<'w, D>,
    /// The entities that were not handed out.
    left: &'a Cell<u64>,
    marks: &'a D::Marks,
    marking: Marking<'a, 'w>,
}

/// One entity of a [`Handout`].
pub(crate) struct Lent<'a, 'w, D: QueryData>(&'a Handout<'a, 'w, D>, usize);

impl<D: QueryData> Lent<'_, '_, D> {
    /// Calls `body` with its item, which can be asked for again afterwards.
    #[inline(always)]
    pub(crate) fn with_item(&mut self, body: impl FnOnce(D::Item<'_>)) {
        let Self(&Handout { at, left, marks, .. }, bit) = *self;
        left.set(left.get() & !bit_of(bit));
        // SAFETY: `lend_span` makes one of these for each bit of the span, and `&mut self` keeps this its only item.
        unsafe {
            if const { D::SPLIT.is_some() } {
                body(D::staged(at, bit, marks, &mut Staging::<_, false>::default().0));
            } else {
                body(D::gathered(at, bit, marks));
            }
        }
    }
}

impl<D: QueryData> Drop for Handout<'_, '_, D> {
    #[inline(always)]
    fn drop(&mut self) {
        let handed = Span { mask: self.at.span.mask & !self.left.get(), ..self.at.span };
        // SAFETY: by the invariant, the marking suits the columns.
        unsafe { self.marking.mark::<D>(self.at.view, handed, self.marks) }
    }
}

/// Runs the `LEN` entities from `bit` on. `before` is what `left` was before them.
///
/// `SITE` gives each caller a kernel of its own. The optimizer always inlines a function that has one
/// caller, and unlike with `inline(always)` it first notes that the lanes do not alias.
///
/// # Safety
/// As for [`run_span`]. The span has lanes and these bits, none of which was handed out.
#[inline(always)]
unsafe fn run_lanes<D: QueryData, const LEN: usize, const SITE: u8>(
    set: impl InstructionSet,
    &Handout { at, left, marks, .. }: &Handout<'_, '_, D>,
    bit: usize,
    before: u64,
    body: &mut impl FnMut(usize, D::Item<'_>),
) {
    // SAFETY: the caller has the right to these entities, and each item ends with its call.
    unsafe {
        D::run_lanes::<LEN, _>(
            set,
            at,
            bit,
            marks,
            #[inline(always)]
            |offset, item| {
                if D::EAGER {
                    left.set(before & !run_mask(bit, offset + 1));
                }
                body(bit + offset, item);
            },
        );
    }
}

/// Without mask registers, a test of 32 bits is already as wide as the lanes of most numbers, and needs no shuffle.
#[inline(always)]
fn has_bit<Set: InstructionSet>(mask: u64, bit: usize) -> bool {
    if const { Set::BLENDS } {
        let half = if bit < 32 { mask as u32 } else { (mask >> 32) as u32 };
        half & 1 << (bit as u32 % 32) != 0
    } else {
        mask >> bit & 1 != 0
    }
}

/// Runs the entities of `mask` in a loop over their whole block. The body stands under a test of the entity's bit, so
/// it has no effect for any other. Where the optimizer can, it turns that test into the mask of vector instructions.
///
/// A set that blends stores every slot of a written block, and so needs no mask for that: a slot that does not match
/// gets its own bytes again, from a copy.
///
/// # Safety
/// As for [`run_span`], whose span has this mask and is fit for [`QueryData::anchored`].
#[inline(always)]
unsafe fn run_block<'w, D: QueryData, Set: InstructionSet>(
    set: Set,
    &Handout { at, left, marks, .. }: &Handout<'_, 'w, D>,
    mask: u64,
    body: &mut impl FnMut(usize, D::Item<'_>),
) {
    // SAFETY: the caller has the right to these entities and to all slots of the written blocks. Each bit comes once,
    // and its item and stage end with its turn.
    unsafe {
        D::anchored(
            set,
            at,
            #[inline(always)]
            move |cursor| {
                let at = At { cursor, ..at };
                let mut run = {
                    #[inline(always)]
                    move |copies| {
                        let mut bit = 0;
                        while bit < 64 {
                            let mut stage = Staging::<_, true>::default();
                            if const { Set::BLENDS } {
                                D::carry(at, copies, bit, &mut stage.0);
                            }
                            if has_bit::<Set>(mask, bit) {
                                if D::EAGER {
                                    left.set(mask & !run_mask(0, bit + 1));
                                }
                                body(bit, D::staged(at, bit, marks, &mut stage.0));
                            }
                            bit += 1;
                        }
                    }
                };
                if const { Set::BLENDS } { D::copied(at, run) } else { run(cursor) }
            },
        );
    }
}

/// Runs a span of data with a split component, by ascending index. No group has one, so the span is a block.
///
/// # Safety
/// As for [`run_span`].
#[inline(always)]
unsafe fn run_split<D: QueryData, S: Style, Set: InstructionSet, B: FnMut(usize, D::Item<'_>)>(
    set: Set,
    handout @ &Handout { at, left, marks, marking }: &Handout<'_, '_, D>,
    body: &mut B,
) {
    let mut mask = at.span.mask;
    // SAFETY: each bit is handed out once, and a block is taken whole only if nothing else uses a slot of it.
    unsafe {
        if const { Set::MASKS } {
            if marking.has_blocks && mask.count_ones() >= set.least() && D::has_lanes(at) {
                return run_block(set, handout, mask, body);
            }
        } else if const { S::LANES } && mask == u64::MAX && D::has_lanes(at) {
            return run_block(set, handout, u64::MAX, body);
        }
        while mask != 0 {
            let bit = pop_lowest(&mut mask);
            if D::EAGER {
                left.set(mask);
            }
            body(bit, D::staged(at, bit, marks, &mut Staging::<_, false>::default().0));
        }
    }
}

/// Calls `body` with the bit and the item of each entity of a span, and marks what it wrote.
///
/// # Safety
/// The span is one of the view's matches, the caller has the right to their data, and the marking allows for any other
/// thread that marks the columns.
#[inline(always)]
pub(super) unsafe fn run_span<'w, D: QueryData, S: Style, Set: InstructionSet>(
    set: Set,
    view: D::View<'w>,
    span: Span<'w>,
    marking: Marking<'_, 'w>,
    mut body: impl FnMut(usize, D::Item<'_>),
) {
    // SAFETY: each bit of the span is handed out once, for the length of one call, and lanes only where all are set.
    unsafe {
        let at = At::<D> { view, cursor: D::cursor(view, span), span };
        let (marks, left) = (D::Marks::default(), Cell::new(span.mask));
        let (handout, mut mask) = (Handout { at, left: &left, marks: &marks, marking }, span.mask);
        if const { D::SPLIT.is_some() } {
            only_if!(D::SPLIT.is_some(), run_split::<D, S, Set, _>, unsafe fn(_, _, _))(set, &handout, &mut body);
            mask = 0;
        } else if const { S::LANES } && D::has_lanes(at) && mask & (mask >> 7) != 0 {
            if const { Set::IS_RARE } || mask != u64::MAX {
                let mut octets = if S::ANY_ORDER { full_octets(mask) } else { leading_octets(mask) };
                while octets != 0 {
                    let bit = pop_lowest(&mut octets);
                    run_lanes::<D, 8, 1>(set, &handout, bit, mask, &mut body);
                    mask &= !(0xFF << bit);
                }
            } else if const { D::SHAPES.is_strided() || D::IDENTIFIES } {
                // Strided values, and a body that takes the entity and so may well branch, are best unrolled by octets.
                let mut bit = 0;
                while bit < 64 {
                    run_lanes::<D, 8, 0>(set, &handout, bit, u64::MAX << bit, &mut body);
                    bit += 8;
                    // Keeps the optimizer from vectorizing across octets, which takes shuffles and is three times slower.
                    core::hint::black_box(());
                }
                mask = 0;
            } else {
                run_lanes::<D, 64, 0>(set, &handout, 0, mask, &mut body);
                mask = 0;
            }
        }
        while mask != 0 {
            let bit = pop_lowest(&mut mask);
            if D::EAGER {
                left.set(mask);
            }
            body(bit, D::gathered(at, bit, &marks));
        }
        core::mem::forget(handout);
        let mask = if marking.skips_rows && span.is_rows() { 0 } else { span.mask };
        marking.mark::<D>(view, Span { mask, ..span }, &marks);
    }
}

/// Calls `body` with the index of each entity of a span, and marks those whose item it took.
///
/// # Safety
/// As for [`run_span`].
#[inline(always)]
pub(super) unsafe fn lend_span<'w, D: QueryData>(
    view: D::View<'w>,
    span: Span<'w>,
    marking: Marking<'_, 'w>,
    body: &mut impl FnMut(usize, Lent<'_, 'w, D>),
) {
    let (marks, left) = (D::Marks::default(), Cell::new(span.mask));
    // SAFETY: the span is one of the matches, and the caller gives the handout its rights.
    let at = At { view, cursor: unsafe { D::cursor(view, span) }, span };
    let handout = Handout { at, left: &left, marks: &marks, marking };
    for bit in ones(span.mask) {
        body(span.index(bit), Lent(&handout, bit));
    }
}
