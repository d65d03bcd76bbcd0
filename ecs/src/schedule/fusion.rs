//! Which neighbours in a `#[fused]` stage can share a run.

#![forbid(unsafe_code)]

use super::Step;
use crate::store::{Catalog, Use, parts_tiles};
use crate::system::Tiling;

/// Each system of a run holds its parameters on the stack.
pub(super) const LONGEST_RUN: usize = 32;

/// Why two systems that go by tiles do not share a run.
#[derive(Clone, Copy)]
pub(super) enum Parting {
    /// A use of the earlier one, and one of the later.
    Uses(Use, Use),
    /// One asks for threads, and the other would keep the run off them.
    Threads,
}

pub(super) const fn parting(catalog: &Catalog, earlier: (&Step, &[Use]), later: (&Step, &[Use])) -> Option<Parting> {
    match (parts_tiles(catalog, earlier.1, later.1), earlier.0.system.tiling, later.0.system.tiling) {
        (Some((a, b)), ..) => Some(Parting::Uses(a, b)),
        (_, Tiling::Parallel, Tiling::OneThread) | (_, Tiling::OneThread, Tiling::Parallel) => Some(Parting::Threads),
        _ => None,
    }
}
