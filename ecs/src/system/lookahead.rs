//! Shares out among the systems of a fused run the work of fetching the next tile.
//!
//! Left alone, the first system that uses a column waits for it, and the memory bus rests during the others. So each
//! busy system asks for an equal part of the run's small and common components, whether or not it uses that part.

#![forbid(unsafe_code)]

use crate::base::blocks::Stripe;
use crate::store::{Access, Kind, WorldState};

/// About how many entities the second cache holds. With no more, asking ahead only costs.
const CACHED_ENTITIES: usize = 30_000;

/// How many blocks are looked at to tell how many entities a system matches.
const SAMPLES: usize = 16;

/// So many are a megabyte in each tile, which fills that cache.
const MOST_STRIPES: usize = 64;

/// What the systems of one run ask for.
pub(crate) struct Lookahead<'w> {
    stripes: [Stripe<'w>; MOST_STRIPES],
    len: usize,
    /// A bit for each system that visits most blocks, and so can take a share.
    busy: u32,
}

impl<'w> Lookahead<'w> {
    /// It takes the accesses of at most 32 per-entity systems. A small world needs none.
    pub(crate) fn new(state: &'w WorldState, systems: impl Iterator<Item = &'static Access>) -> Option<Self> {
        if state.entities.len <= CACHED_ENTITIES {
            return None;
        }
        let mut lookahead = Self { stripes: [Stripe::NONE; _], len: 0, busy: 0 };
        let stride = state.entities.alive.summarized_blocks() / SAMPLES;
        for (position, access) in systems.enumerate() {
            let mut words = [u64::MAX; SAMPLES];
            for_each_term(access, false, &mut |kind, id| {
                for (sample, word) in words.iter_mut().enumerate() {
                    let present = state.storage.view(id).present().word(sample * stride);
                    *word &= match kind {
                        Kind::Without => !present,
                        Kind::Subscribe(_) => 0,
                        _ => present,
                    };
                }
            });
            let visited = words.iter().filter(|&&word| word != 0).count();
            lookahead.busy |= u32::from(visited >= SAMPLES * 3 / 4) << position;
            let matches = words.iter().map(|word| word.count_ones() as usize).sum::<usize>() / SAMPLES;
            for_each_term(access, false, &mut |kind, id| {
                if matches!(kind, Kind::Read | Kind::Write) {
                    state.storage.view(id).stripes(matches).for_each(|stripe| lookahead.add(stripe));
                }
            });
        }
        Some(lookahead)
    }

    fn add(&mut self, stripe: Stripe<'w>) {
        if self.len < MOST_STRIPES && !self.stripes[..self.len].contains(&stripe) {
            self.stripes[self.len] = stripe;
            self.len += 1;
        }
    }

    /// The part of the system at a position in the run.
    pub(crate) fn share(&self, position: usize) -> &[Stripe<'w>] {
        let edge = |position: usize| {
            let before = u64::from(self.busy) & ((1 << position) - 1);
            self.len * before.count_ones() as usize / self.busy.count_ones().max(1) as usize
        };
        &self.stripes[edge(position)..edge(position + 1)]
    }
}

/// Calls `visit` with the terms of the per-entity loop that hold for every match.
fn for_each_term(access: &Access, is_in_loop: bool, visit: &mut dyn FnMut(Kind, usize)) {
    match *access {
        Access::One(kind, id) if is_in_loop => visit(kind, id),
        Access::All(parts) => parts.iter().for_each(|part| for_each_term(part, is_in_loop, visit)),
        Access::Each(parts) => parts.iter().for_each(|part| for_each_term(part, true, visit)),
        _ => {}
    }
}
