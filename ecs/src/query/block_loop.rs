//! The loop behind every per-entity system: a block or eight adjacent entities at a time where it
//! can, which the optimizer turns into vector code, and bit by bit elsewhere.

use super::{At, QueryData, QueryFilter, Selection, Span};
use crate::bits::{Level, lowest, pop_lowest, run_mask};
use core::cell::Cell;

/// What is known of a loop at compile time. Code is generated only for what it allows.
pub(crate) trait Style {
    /// Whether the selection may have a group.
    const ROWS: bool = true;
    /// Whether the body may vectorize, which is worth several copies of it.
    const LANES: bool = true;
    /// The body cannot tell in which order a block's entities come, so all full octets go first.
    const ANY_ORDER: bool = false;
}

/// The style of a loop whose body is unknown.
pub(crate) struct InOrder;

impl Style for InOrder {}

/// What [`run_all`] calls. The methods are unsafe to call in any other sequence than it does.
pub(crate) trait Body<D: QueryData> {
    #[inline(always)]
    unsafe fn begin_span(&mut self, _span: Span) {}

    unsafe fn call(&mut self, bit: usize, item: D::Item<'_>);

    #[inline(always)]
    unsafe fn end_span(&mut self) {}
}

impl<D: QueryData, B: FnMut(D::Item<'_>)> Body<D> for B {
    #[inline(always)]
    unsafe fn call(&mut self, _: usize, item: D::Item<'_>) {
        self(item);
    }
}

/// How a loop marks its writes.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    /// Other threads may be marking the same columns.
    pub(crate) shared: bool,
    /// The caller marks a group's rows for `&mut T`, all at once.
    pub(crate) caller_marks_rows: bool,
}

/// Where the writes of a span are reported.
pub(crate) trait Marker<D: QueryData>: Copy {
    /// Takes the entities that were `handed` out, and what each `Mut` gathered. The span is `complete`
    /// unless a panic cut it short.
    ///
    /// # Safety
    /// As for [`run_span`].
    unsafe fn report(self, at: At<D>, handed: u64, marks: &D::Marks, complete: bool);
}

impl<D: QueryData> Marker<D> for Mode {
    #[inline(always)]
    unsafe fn report(self, at: At<D>, handed: u64, marks: &D::Marks, complete: bool) {
        let handed = if complete && self.caller_marks_rows && at.span.is_rows() { 0 } else { handed };
        // SAFETY: same contract.
        unsafe { D::commit(at, handed, marks, self.shared) }
    }
}

/// Bit `8 * n` is set if byte `n` of `mask` is full.
#[inline(always)]
fn full_octets(mask: u64) -> u64 {
    const LOW: u64 = 0x0101_0101_0101_0101;
    (((mask & (LOW * 0x7F)) + LOW) & mask & (LOW << 7)) >> 7
}

/// The first bit of each whole eight in the lowest run of a non-zero `mask`.
#[inline(always)]
fn leading_octets(mask: u64) -> u64 {
    let run = mask >> lowest(mask);
    full_octets(run & !run.wrapping_add(1)) << lowest(mask)
}

/// Plain values are best served by one loop over a full span. Strided ones, and a body that takes the
/// entity and so may well branch, are better unrolled by octets.
const fn unrolls<D: QueryData>() -> bool {
    D::STRIDED || D::IDENTIFIES
}

/// Reports the writes of a span that a panic cut short.
struct Interrupted<'a, D: QueryData, M: Marker<D>> {
    at: At<D>,
    /// The entities that were not handed out.
    left: &'a Cell<u64>,
    marks: &'a D::Marks,
    marker: M,
}

impl<D: QueryData, M: Marker<D>> Drop for Interrupted<'_, D, M> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `run_span` made this guard, and has the right to mark what it handed out.
        unsafe { self.marker.report(self.at, self.at.span.mask & !self.left.get(), self.marks, false) }
    }
}

/// Runs the `LEN` entities from `bit` on. `before` is what `left` was before them.
///
/// `SITE` gives each caller a kernel of its own. The optimizer always inlines a function that has one
/// caller, and unlike with `inline(always)` it first notes that the lanes do not alias.
///
/// # Safety
/// As for [`run_span`], and the span has lanes and these bits.
#[inline(always)]
unsafe fn run_lanes<D: QueryData, const WIDE: bool, const LEN: usize, const SITE: u8>(
    at: At<D>,
    bit: usize,
    before: u64,
    left: &Cell<u64>,
    marks: &D::Marks,
    body: &mut impl FnMut(usize, D::Item<'_>),
) {
    // SAFETY: same contract.
    unsafe {
        D::run_lanes::<WIDE, LEN>(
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

/// # Safety
/// The view is in force, the span matches and is given to nobody else, the marker allows for
/// any other thread that marks the columns, and `WIDE` only if the processor has the wide features.
#[inline(always)]
pub(crate) unsafe fn run_span<D: QueryData, S: Style, const WIDE: bool>(
    view: D::View,
    span: Span,
    marker: impl Marker<D>,
    mut body: impl FnMut(usize, D::Item<'_>),
) {
    // SAFETY: same contract. Each bit of the span is handed out once, for the length of one call.
    unsafe {
        let at = At::<D>::new(view, span);
        let (marks, left) = (D::Marks::default(), Cell::new(span.mask));
        let interrupted = Interrupted { at, left: &left, marks: &marks, marker };
        let mut mask = span.mask;
        if const { S::LANES } && D::has_lanes(at) && mask & (mask >> 7) != 0 {
            if mask != u64::MAX {
                let mut octets = match S::ANY_ORDER {
                    true => full_octets(mask),
                    false => leading_octets(mask),
                };
                while octets != 0 {
                    let bit = pop_lowest(&mut octets);
                    run_lanes::<D, WIDE, 8, 1>(at, bit, mask, &left, &marks, &mut body);
                    mask &= !(0xFF << bit);
                }
            } else if const { unrolls::<D>() } {
                let mut bit = 0;
                while bit < 64 {
                    run_lanes::<D, WIDE, 8, 0>(at, bit, u64::MAX << bit, &left, &marks, &mut body);
                    bit += 8;
                    // Keeps the optimizer from vectorizing across octets, which takes shuffles and is three times slower.
                    core::hint::black_box(());
                }
                mask = 0;
            } else {
                run_lanes::<D, WIDE, 64, 0>(at, 0, mask, &left, &marks, &mut body);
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
        core::mem::forget(interrupted);
        marker.report(at, span.mask, &marks, true);
    }
}

/// Marks the rows of a group that a loop has finished: word by word if that is all of them.
struct FinishedRows<D: QueryData, F: QueryFilter> {
    selection: Selection<D, F>,
    spans: usize,
    shared: bool,
}

impl<D: QueryData, F: QueryFilter> Drop for FinishedRows<D, F> {
    #[inline(always)]
    fn drop(&mut self) {
        let Some(group) = self.selection.group().filter(|_| D::EAGER) else { return };
        // SAFETY: `run_all` made this guard, and has handed out these rows.
        unsafe {
            if self.spans * 64 >= group.owners.len() {
                return D::commit_group(self.selection.data, &group.members, self.shared);
            }
            for span in (0..self.spans).map(|block| Span::rows(group, block)) {
                D::commit(At::new(self.selection.data, span), span.mask, &D::Marks::default(), self.shared);
            }
        }
    }
}

/// Runs every match.
///
/// # Safety
/// As for [`run_span`], for every span of the selection, which has no group unless `S::ROWS`.
#[inline(always)]
pub(crate) unsafe fn run_all<D: QueryData, F: QueryFilter, S: Style, const WIDE: bool>(
    selection: Selection<D, F>,
    shared: bool,
    mut body: impl Body<D>,
) {
    let mode = Mode { shared, caller_marks_rows: true };
    if S::ROWS
        && let Some(group) = selection.group()
    {
        let mut finished = FinishedRows { selection, spans: 0, shared };
        for (block, owners) in group.owners.chunks(64).enumerate() {
            let span = Span::of_owners(block, owners);
            // SAFETY: same contract; the span has only rows that are in use.
            unsafe {
                body.begin_span(span);
                run_span::<D, S, WIDE>(
                    selection.data,
                    span,
                    mode,
                    #[inline(always)]
                    |bit, item| body.call(bit, item),
                );
                finished.spans += 1;
                body.end_span();
            }
        }
    }
    // Plain loops compile to fewer instructions than the iterator of spans does.
    let mut next = selection.searches().then_some((0, 0));
    while let Some((middle, later)) = next {
        let mut blocks = selection.word(Level::Middle, middle);
        while blocks != 0 {
            let block = middle * 64 + pop_lowest(&mut blocks);
            // SAFETY: the block is from the middle word.
            let mask = unsafe { selection.outside_group(block) };
            if mask != 0 {
                let span = Span::block(block, mask);
                // SAFETY: same contract.
                unsafe {
                    body.begin_span(span);
                    run_span::<D, S, WIDE>(
                        selection.data,
                        span,
                        mode,
                        #[inline(always)]
                        |bit, item| body.call(bit, item),
                    );
                    body.end_span();
                }
            }
        }
        next = selection.middle_after(middle, later);
    }
}

#[cfg(test)]
mod tests {
    use super::{full_octets, leading_octets};

    #[test]
    fn only_full_bytes_are_octets() {
        for byte in 0..=255u64 {
            assert_eq!(full_octets(0xFF00_00FF | byte << 8), 0x0100_0001 | u64::from(byte == 255) << 8);
        }
        assert_eq!(full_octets(u64::MAX), 0x0101_0101_0101_0101);
    }

    #[test]
    fn leading_octets_end_with_the_first_run() {
        assert_eq!(leading_octets(0xFF00_0000 | 0x7_FFFF << 3), 1 << 3 | 1 << 11);
        assert_eq!(leading_octets(0xFF00 | 0x7F), 0);
        assert_eq!(leading_octets(u64::MAX << 55), 1 << 55);
    }
}
