//! The loop behind a per-edge system.

use super::Kind;
use crate::bits::{bit as bit_of, ones};
use crate::cell::Defer;
use crate::query::{At, QueryData, QueryFilter, ReadOnlyData, Selection};
use crate::relation::{Edges, Side};
use crate::{Outgoing, Relation, With};
use core::cell::Cell;

/// The type of an `#[edge]` parameter.
///
/// # Safety
/// `KIND` is a write if the item is mutable.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be an `#[edge]` parameter", note = "write `&R` or `&mut R`")]
pub unsafe trait EdgeData {
    /// The payload type.
    type Relation: Relation;
    /// What the function receives.
    type Item<'a>;
    /// How it touches the relation.
    const KIND: Kind;

    /// # Safety
    /// The edge at `at` is linked, and the caller has the right to `KIND`.
    unsafe fn item<'a>(payloads: *mut Option<Self::Relation>, at: usize) -> Self::Item<'a>;
}

// SAFETY: it reads.
unsafe impl<R: Relation> EdgeData for &R {
    type Relation = R;
    type Item<'a> = &'a R;
    const KIND: Kind = Kind::ReadEdges;

    #[inline(always)]
    unsafe fn item<'a>(payloads: *mut Option<R>, at: usize) -> &'a R {
        // SAFETY: a linked edge has a payload.
        unsafe { (*payloads.add(at)).as_ref().unwrap_unchecked() }
    }
}

// SAFETY: it declares the write.
unsafe impl<R: Relation> EdgeData for &mut R {
    type Relation = R;
    type Item<'a> = &'a mut R;
    const KIND: Kind = Kind::WriteEdges;

    #[inline(always)]
    unsafe fn item<'a>(payloads: *mut Option<R>, at: usize) -> &'a mut R {
        // SAFETY: a linked edge has a payload.
        unsafe { (*payloads.add(at)).as_mut().unwrap_unchecked() }
    }
}

/// The matches that have an edge of `R`.
pub(super) type Sources<D, F, R> = Selection<D, (F, With<Outgoing<R>>)>;

/// Calls `body` for each edge whose source and target match, by source and then by age.
///
/// # Safety
/// The edges and both selections are of one world, the caller has their access and that of `E`, and no
/// other thread marks the columns that `D` writes.
#[inline(always)]
pub(super) unsafe fn run_edges<E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData>(
    edges: &Edges<E::Relation>,
    sources: Sources<D, F, E::Relation>,
    targets: Selection<T, ()>,
    mut body: impl for<'a> FnMut(E::Item<'a>, D::Item<'a>, T::Item<'a>),
) {
    let (graph, payloads) = (&edges.graph, edges.payloads.as_ptr().cast_mut());
    for span in sources.spans() {
        // SAFETY: same contract. An entity with `Outgoing` has an edge, and no group has that marker, so the
        // span is a block. Each item ends with its call, and the payloads are apart from the graph.
        unsafe {
            let (at, marks, handed) = (At::<D>::new(sources.data, span), D::Marks::default(), Cell::new(0));
            let _commit = Defer::new(
                #[inline(always)]
                || D::commit(at, handed.get(), &marks, false),
            );
            for bit in ones(span.mask) {
                let source = span.block * 64 + bit;
                for edge in graph.around_index(Side::Source, source) {
                    let target = match <E::Relation>::ONE_TARGET {
                        true => graph.only_target(source),
                        false => graph.edges.get_unchecked(edge).target.slot(),
                    };
                    // An edge never dangles, so its target needs no test of the generation.
                    if let Some((target, slot)) = targets.find_index(target) {
                        handed.set(handed.get() | bit_of(bit));
                        body(E::item(payloads, edge), D::gathered(at, bit, &marks), T::item(target, slot));
                    }
                    if <E::Relation>::ONE_TARGET {
                        break;
                    }
                }
            }
        }
    }
}
