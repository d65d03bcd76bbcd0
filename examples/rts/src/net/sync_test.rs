//! The sync test of ggrs: one process rolls back on every tick, and each replay must hash the same.

use super::rewinder::Rewinder;
use super::{Audience, Rollbacks, Rules};
use crate::Result;
use crate::sim::{Game, Setup};
use ggrs::{Frame, SessionBuilder};

/// The length of each rollback.
const DISTANCE: Frame = 4;

/// Plays a new game to its end, and fails at the first tick that comes out differently when replayed.
pub fn sync_test(game: &mut Game, setup: Setup, audience: &mut dyn Audience) -> Result<Rollbacks> {
    let mut session = SessionBuilder::<Rules>::new().with_check_distance(DISTANCE as usize).start_synctest_session()?;
    let mut rewinder = Rewinder::new(game, setup.ticks);
    while !rewinder.confirm(session.current_frame() - DISTANCE - 1, audience)? {
        for (player, order) in setup.orders(session.current_frame() as u32).into_iter().enumerate() {
            session.add_local_input(player, order)?;
        }
        rewinder.fulfil(session.advance_frame().map_err(|error| format!("the sync test failed: {error}"))?);
        audience.advanced(rewinder.game)?;
    }
    Ok(rewinder.rollbacks)
}
