//! Runs several per-entity systems tile by tile, so that each finds in the cache what the one before it has touched.
//!
//! Each system takes its parameters once, as it would by itself, and holds them on the stack until all tiles are done.

#![allow(unsafe_code)]

use super::Param;
use super::entity_loop::EntityRun;
use crate::base::lock::SpinLock;
use crate::base::width::{Loops, dispatch};
use crate::query::{HasData, HasFilter, QueryData, QueryFilter, TILE, TiledLoop};
use crate::store::{Declared, WorldState};
use alloc::vec::Vec;

/// The first systems of a run. What one writes, the others use only for the current entity.
pub(crate) trait Tiles {
    /// Runs them on a tile, in order.
    fn run(&mut self, _tile: u64) {}

    /// Whether threads can share all their parameters.
    #[cfg_attr(not(feature = "parallel"), allow(dead_code, reason = "there are no threads"))]
    fn is_shareable(&self) -> bool {
        true
    }

    /// The same as `run`, beside other threads. It comes after all calls of that.
    ///
    /// # Safety
    /// They are shareable, and no other thread is in this tile.
    #[cfg_attr(not(feature = "parallel"), allow(dead_code, reason = "there are no threads"))]
    unsafe fn run_shared(&self, _tile: u64) {}
}

/// No system.
impl Tiles for () {}

/// What goes on with a run that has got one more system.
pub(super) type Link<'a> = &'a mut dyn FnMut(&mut dyn Tiles);

/// A system and those before it.
pub(super) struct Linked<'a, 'w, N, W, D: QueryData, F: QueryFilter, P: Param, B> {
    earlier: &'a mut dyn Tiles,
    run: &'a EntityRun<'w, N, W, B>,
    work: TiledLoop<'w, D, F>,
    held: &'a mut P::Held<'w>,
    /// What was gathered in each tile that ran on threads.
    parts: SpinLock<Vec<(u64, P::Part)>>,
}

impl<'a, 'w, N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B> Linked<'a, 'w, N, W, D, F, P, B>
where
    W: Declared + HasData<D> + HasFilter<F>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    #[inline(always)]
    pub(super) fn new(
        earlier: &'a mut dyn Tiles,
        run: &'a EntityRun<'w, N, W, B>,
        work: TiledLoop<'w, D, F>,
        held: &'a mut P::Held<'w>,
    ) -> Self {
        Self { earlier, run, work, held, parts: SpinLock::default() }
    }

    /// # Safety
    /// As for [`TiledLoop::tile`].
    #[inline(never)]
    unsafe fn run_own(
        run: &EntityRun<'w, N, W, B>,
        work: &TiledLoop<'w, D, F>,
        held: &mut P::Held<'_>,
        tile: (u64, bool),
    ) {
        dispatch!(
            N,
            run.store.state().settings.width,
            set,
            [(run, work), held, tile],
            |(run, work), held, (tile, on_threads)| {
                // SAFETY: the caller has the tile.
                run.run_part::<D, F, P>(set, unsafe { work.tile(tile, on_threads) }, held)
            }
        );
    }
}

impl<N: Loops, W, D: QueryData, F: QueryFilter, P: Param, B> Tiles for Linked<'_, '_, N, W, D, F, P, B>
where
    W: Declared + HasData<D> + HasFilter<F>,
    B: Fn(D::Item<'_>, P::Item<'_>) + Copy + Sync,
{
    fn run(&mut self, tile: u64) {
        self.earlier.run(tile);
        // SAFETY: the whole run is borrowed mutably, so one loop runs at a time.
        unsafe { Self::run_own(self.run, &self.work, self.held, (tile, false)) }
    }

    fn is_shareable(&self) -> bool {
        P::SHAREABLE && self.earlier.is_shareable()
    }

    unsafe fn run_shared(&self, tile: u64) {
        if const { P::SHAREABLE && cfg!(feature = "parallel") } {
            // SAFETY: this thread has the tile, and runs one loop in it at a time.
            unsafe {
                self.earlier.run_shared(tile);
                let mut part = scopeguard::guard(P::Part::default(), |part| {
                    if size_of::<P::Part>() > 0 {
                        self.parts.lock().push((tile, part));
                    }
                });
                Self::run_own(self.run, &self.work, &mut P::fork(self.held, &mut part), (tile, true));
            }
        }
    }
}

/// Puts what the threads have gathered behind what the system has, in the order of the tiles. Also after a panic.
impl<N, W, D: QueryData, F: QueryFilter, P: Param, B> Drop for Linked<'_, '_, N, W, D, F, P, B> {
    fn drop(&mut self) {
        if const { size_of::<P::Part>() > 0 } {
            let (mut parts, mut total) = (core::mem::take(&mut *self.parts.lock()), P::Part::default());
            parts.sort_unstable_by_key(|&(tile, _)| tile);
            P::swap_part(self.held, &mut total);
            parts.into_iter().for_each(|(_, part)| P::append(&mut total, part));
            P::swap_part(self.held, &mut total);
        }
    }
}

/// Runs every tile of a world, on threads if that is allowed and pays. The key tells the run from others, and
/// without one it stays on this thread.
pub(crate) fn run_tiles(state: &WorldState, _key: Option<usize>, tiles: &mut dyn Tiles) {
    #[cfg_attr(not(feature = "parallel"), allow(unused_mut, reason = "only a probe takes from it"))]
    let mut range = 0..(state.entities.alive.summarized_blocks() as u64).div_ceil(TILE / 64) * 64;
    #[cfg(feature = "parallel")]
    if crate::base::threads::HAS_CLOCK
        && state.settings.threads
        && let Some(key) = _key
        && tiles.is_shareable()
        && let Some(batch) =
            state.loops.decide(key, &threads::Whole, &mut range, &mut |it| numbers(it).for_each(|tile| tiles.run(tile)))
    {
        let tiles = &threads::Shared(tiles);
        // SAFETY: they are shareable, and `gather` hands out each position once.
        let run = |range, (): &mut ()| numbers(range).for_each(|tile| unsafe { tiles.get().run_shared(tile) });
        return state.loops.gather(key, &threads::Whole, range, batch, &run, &mut |()| {});
    }
    numbers(range).for_each(|tile| tiles.run(tile));
}

/// The tiles of some positions. To the threads a tile is what a span is in one loop, so it has 64 of those.
fn numbers(positions: core::ops::Range<u64>) -> core::ops::Range<u64> {
    positions.start / 64..positions.end / 64
}

#[cfg(feature = "parallel")]
mod threads {
    use super::{Tiles, numbers};

    /// Cuts between any two tiles.
    pub(super) struct Whole;

    impl crate::base::threads::Splittable for Whole {
        fn skip(&self, range: &mut core::ops::Range<u64>, len: usize) -> usize {
            let skipped = numbers(range.clone()).count().min(len);
            range.start += skipped as u64 * 64;
            skipped
        }

        /// A run draws much of the world into the other thread's cache, and the systems after it wait to get it back.
        fn handicap(&self) -> u32 {
            2
        }
    }

    pub(super) struct Shared<'a>(pub(super) &'a dyn Tiles);

    impl Shared<'_> {
        pub(super) fn get(&self) -> &dyn Tiles {
            self.0
        }
    }

    // SAFETY: of the methods on `&self`, one reads constants. The other asks for shareable parameters, of which a fork
    // reads nothing that is not `Sync`.
    unsafe impl Sync for Shared<'_> {}
}
