//! The span runner, behind every per-entity system and `for_each`. It takes a block or eight adjacent entities at a
//! time where it can, which the optimizer turns into vector code, and goes bit by bit elsewhere.

#![allow(unsafe_code)]

use super::matches::Scope;
use super::{At, Fetch, HasData, HasFilter, Matches, MatchesOf, QueryData, QueryFilter, Shortcuts, Window};
use crate::base::bits::{bit as bit_of, full_octets, leading_octets, ones, pop_lowest, run_mask};
use crate::base::width::InstructionSet;
use crate::storage::{ColumnView, GroupTable, Span, SpanEntities};
use crate::store::{Declared, Store};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::marker::PhantomData;

/// How a loop treats the rows of a group.
pub(crate) enum Rows {
    /// No group covers it.
    Never,
    /// They get a copy of the body.
    Apart,
    /// They share the body with blocks, which is less code.
    Mixed,
}

/// What is known of a loop at compile time. Code is generated only for what it allows.
pub(crate) trait Style {
    const ROWS: Rows;
    /// Whether the body may vectorize, which is worth several copies of it.
    const LANES: bool = true;
    /// The body cannot tell in which order a block's entities come, so all full octets go first.
    const ANY_ORDER: bool = false;
}

/// The style of a loop whose world and body are unknown.
pub(super) struct Anywhere;

impl Style for Anywhere {
    const ROWS: Rows = Rows::Apart;
}

/// The same with less code.
pub(super) struct Compact;

impl Style for Compact {
    const ROWS: Rows = Rows::Mixed;
}

/// What a [`Loop`] calls.
pub(crate) trait Body<D: QueryData> {
    fn call(&mut self, span: &SpanEntities<'_>, bit: usize, item: D::Item<'_>);

    /// Comes after each span that no panic cut short.
    #[inline(always)]
    fn end_span(&mut self, _span: &SpanEntities<'_>) {}
}

impl<D: QueryData, B: FnMut(D::Item<'_>)> Body<D> for B {
    #[inline(always)]
    fn call(&mut self, _: &SpanEntities<'_>, _: usize, item: D::Item<'_>) {
        self(item);
    }
}

/// Writes that are yet to be marked.
pub(super) type Postponed<'w> = Vec<(ColumnView<'w>, Span<'w>)>;

/// How a loop marks its writes.
#[derive(Clone, Copy)]
pub(super) struct Marking<'a, 'w> {
    /// Other threads may be marking the same columns.
    pub(super) shared: bool,
    /// Somebody else marks whole spans of rows for `&mut T`, which is quicker for all of a group at once.
    pub(super) skips_rows: bool,
    /// Takes the writes instead of the columns.
    pub(super) postponed: Option<&'a RefCell<Postponed<'w>>>,
}

impl<'w> Marking<'_, 'w> {
    pub(super) const ALONE: Self = Self { shared: false, skips_rows: false, postponed: None };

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
    view: D::View<'w>,
    group: &'w GroupTable,
    spans: usize,
    shared: bool,
}

impl<D: QueryData> Drop for FinishedRows<'_, D> {
    #[inline(always)]
    fn drop(&mut self) {
        let Self { view, group, spans, shared } = *self;
        if const { D::EAGER } && spans > 0 {
            let mark = |column: ColumnView<'_>, mask| {
                if mask != 0 {
                    // SAFETY: the invariant covers each column that the data writes.
                    unsafe { column.mark_rows(group, spans, shared) }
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
    /// Its item, which can be asked for again once it is gone.
    #[inline(always)]
    pub(crate) fn item(&mut self) -> D::Item<'_> {
        let Self(&Handout { at, left, marks, .. }, bit) = *self;
        left.set(left.get() & !bit_of(bit));
        // SAFETY: `lend` makes one of these for each bit of the span, and `&mut self` keeps this its only item.
        unsafe { D::gathered(at, bit, marks) }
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

/// Calls `body` with the bit and the item of each entity of a span, and marks what it wrote.
///
/// # Safety
/// The span is one of the view's matches, the caller has the right to their data, and the marking allows for any other
/// thread that marks the columns.
#[inline(always)]
pub(super) unsafe fn run_span<'w, D: QueryData, S: Style>(
    set: impl InstructionSet,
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
        if const { S::LANES } && D::has_lanes(at) && mask & (mask >> 7) != 0 {
            if mask != u64::MAX {
                let mut octets = if S::ANY_ORDER { full_octets(mask) } else { leading_octets(mask) };
                while octets != 0 {
                    let bit = pop_lowest(&mut octets);
                    run_lanes::<D, 8, 1>(set, &handout, bit, mask, &mut body);
                    mask &= !(0xFF << bit);
                }
            } else if const { D::STRIDED || D::IDENTIFIES } {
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

/// The right to run the matches of a query once, or those in a window.
pub(crate) struct Loop<'a, 'w, D: QueryData, F: QueryFilter> {
    /// Invariant: its holder has the right to their data, and `marking` suits their columns.
    matches: MatchesOf<'w, D, F>,
    window: Option<Window>,
    marking: Marking<'a, 'w>,
    thread: PhantomData<*const ()>,
}

impl<'a, 'w, D: QueryData, F: QueryFilter> Loop<'a, 'w, D, F> {
    /// # Safety
    /// The caller has the right to the data of the matches, and only if `shared` do other threads mark its columns.
    #[inline(always)]
    pub(super) unsafe fn new(matches: MatchesOf<'w, D, F>, shared: bool) -> Self {
        Self { matches, window: None, marking: Marking { shared, ..Marking::ALONE }, thread: PhantomData }
    }

    /// # Safety
    /// The plan allows the system of `fetch` the access of `D` and `F` in a per-entity loop.
    #[inline(always)]
    pub(crate) unsafe fn fetch<W: Declared + HasData<D> + HasFilter<F>>(fetch: &mut Fetch<'w, W>) -> Self {
        // SAFETY: the only other systems that mark the same columns meanwhile are such loops, which say `shared` too.
        unsafe { Self::new(fetch.matches::<D, F>(), fetch.shared) }
    }

    /// # Safety
    /// As for [`Loop::new`], for the window and this marking. The caller marks the rows of a group.
    #[inline(always)]
    pub(super) unsafe fn part(matches: MatchesOf<'w, D, F>, window: Window, marking: Marking<'a, 'w>) -> Self {
        Self { matches, window: Some(window), marking, thread: PhantomData }
    }

    /// Gives up the right to the matches. The guard marks all rows of their group, and must outlive the loop's parts.
    pub(super) fn into_matches(self) -> (MatchesOf<'w, D, F>, bool, Option<FinishedRows<'w, D>>) {
        let Self { matches, marking: Marking { shared, .. }, window: None, .. } = self else {
            unreachable!("a part is not split again")
        };
        let rows = |group| FinishedRows { view: matches.matcher.0, group, spans: usize::MAX, shared };
        (matches, shared, matches.scope.group.map(rows))
    }

    /// The same loop with its constants spelled out again, for code that got it through memory.
    #[inline(always)]
    pub(crate) fn restate<W: Declared + HasData<D> + HasFilter<F>>(self, store: &'w Store<W>) -> Self {
        let (Matches { matcher: (_, filter), scope }, data) = (self.matches, <W as HasData<D>>::view(store));
        assert!(core::ptr::eq(scope.state, store.state()) && scope.is_whole());
        let scope = Scope::new(store.state(), const { Shortcuts::of::<W, D, F>() });
        Self { matches: Matches { matcher: (data, filter), scope }, ..self }
    }

    #[inline(always)]
    pub(crate) fn run<S: Style>(self, set: impl InstructionSet, mut body: impl Body<D>) {
        let Self { matches: Matches { matcher: (view, _), scope }, window, .. } = self;
        let (mut spans, entities) = (self.matches.spans(window), &scope.state.entities);
        let marking = Marking { skips_rows: window.is_some() || matches!(S::ROWS, Rows::Apart), ..self.marking };
        // A macro, so that each use has a closure of its own type, and with that its own kernels.
        macro_rules! run_span {
            ($span:ident) => {
                // SAFETY: the span is one of the matches, which come once, and the invariant gives the right to them.
                unsafe {
                    run_span::<D, S>(
                        set,
                        view,
                        $span.0,
                        marking,
                        #[inline(always)]
                        |bit, item| body.call(&$span, bit, item),
                    )
                }
            };
        }
        if const { matches!(S::ROWS, Rows::Apart) }
            && let Some(group) = scope.group
        {
            let mut finished = FinishedRows::<D> { view, group, spans: 0, shared: marking.shared };
            while let Some(span) = spans.next_rows() {
                let span = SpanEntities(span, entities);
                run_span!(span);
                finished.spans += usize::from(window.is_none());
                body.end_span(&span);
            }
        }
        if const { matches!(S::ROWS, Rows::Mixed) } {
            for span in spans {
                let span = SpanEntities(span, entities);
                run_span!(span);
                body.end_span(&span);
            }
        } else {
            // Nested loops take fewer instructions than the iterator does.
            let mut goes_on = spans.searches();
            while goes_on {
                while let Some(span) = spans.next_candidate() {
                    if span.mask != 0 {
                        let span = SpanEntities(span, entities);
                        run_span!(span);
                        body.end_span(&span);
                    }
                }
                goes_on = spans.next_middle().is_some();
            }
        }
    }

    /// Calls `body` with the index of each match. It may take the item any number of times, and only then
    /// does that count as written.
    #[inline(always)]
    pub(crate) fn lend(self, mut body: impl FnMut(usize, Lent<'_, 'w, D>)) {
        let view = self.matches.matcher.0;
        for span in self.matches.spans(self.window) {
            let (marks, left) = (D::Marks::default(), Cell::new(span.mask));
            // SAFETY: the span is one of the matches. They come once, and the invariant gives the handout its rights.
            let at = At { view, cursor: unsafe { D::cursor(view, span) }, span };
            let handout = Handout { at, left: &left, marks: &marks, marking: self.marking };
            for bit in ones(span.mask) {
                body(span.index(bit), Lent(&handout, bit));
            }
        }
    }
}
