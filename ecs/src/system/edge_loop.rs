//! The loop behind a per-edge system.

#![allow(unsafe_code)]

use crate::base::bits::bit;
use crate::query::{Loop, Query, QueryData, QueryFilter, ReadOnlyData};
use crate::relation::{Edges, Relation, Side};
use crate::store::Kind;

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

macro_rules! edge_data {
    ($(&$($mut:ident)?, $kind:ident;)*) => {$(
        // SAFETY: the two rows below give a shared reference a read, and a mutable one a write.
        unsafe impl<R: Relation> EdgeData for &$($mut)? R {
            type Relation = R;
            type Item<'a> = &'a $($mut)? R;
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            unsafe fn item<'a>(payloads: *mut Option<R>, at: usize) -> Self::Item<'a> {
                // SAFETY: a linked edge has a payload. A check would load it for a body that never looks at it.
                unsafe {
                    let Some(payload) = &$($mut)? *payloads.add(at) else { core::hint::unreachable_unchecked() };
                    payload
                }
            }
        }
    )*};
}
edge_data!(&, ReadEdges; &mut, WriteEdges;);

/// Calls `body` for each edge whose source and target match, by source and then by age.
///
/// # Safety
/// The caller has the right to `E::KIND` for these edges, and each source has one.
#[inline(always)]
pub(super) unsafe fn run_edges<E: EdgeData, D: QueryData, F: QueryFilter, T: ReadOnlyData>(
    edges: &Edges<E::Relation>,
    sources: Loop<'_, '_, D, F>,
    targets: Query<'_, T>,
    mut body: impl FnMut(E::Item<'_>, D::Item<'_>, T::Item<'_>),
) {
    let (graph, payloads) = (&edges.graph, edges.payloads().as_ptr().cast_mut());
    let writes = const { E::KIND.writes() && size_of::<E::Relation>() > 0 };
    if writes {
        graph.epochs.touch_all();
    }
    let marks = cfg!(feature = "serde") && writes && graph.written.blocks() != 0;
    sources.lend(
        #[inline(always)]
        |source, mut lent| {
            let mut follow = {
                #[inline(always)]
                |(edge, target)| {
                    // An edge never dangles, so its target needs no test of the generation.
                    targets.share().lend(
                        target,
                        #[inline(always)]
                        |target| {
                            if marks {
                                // SAFETY: only a writer of these edges uses the marks while systems run.
                                unsafe { graph.written.mark(edge / 64, bit(edge)) };
                            }
                            // SAFETY: a source has an edge, so this one is linked. Its item ends with the call.
                            lent.with_item(
                                #[inline(always)]
                                |source| body(unsafe { E::item(payloads, edge) }, source, target),
                            );
                        },
                    );
                }
            };
            if const { <E::Relation>::ONE_TARGET } {
                follow(graph.only_edge(source));
            } else {
                for edge in graph.around_index(Side::Source, source) {
                    follow((edge, graph.edges[edge].target.slot()));
                }
            }
        },
    );
}
