//! Rollback networking on the ggrs crate.

mod link;
mod peer;
mod rewinder;
mod sync_test;

pub use link::Link;
pub use peer::{MAX_LAG, play};
pub use rewinder::Rollbacks;
pub use sync_test::sync_test;

use crate::Result;
use crate::sim::{Game, Order};
use std::net::SocketAddr;

/// The types that ggrs works with.
struct Rules;

impl ggrs::Config for Rules {
    type Input = Order;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The snapshots stay with the `Rewinder`, which reuses their memory.
    type State = ();
    type Address = SocketAddr;
}

/// Follows a game as it is played.
pub trait Audience {
    /// The game is one tick further. That tick may rest on a guess, and be played again.
    fn advanced(&mut self, game: &mut Game) -> Result<()>;

    /// The state after `tick` ticks is final. Called once for each tick, in order, from 0.
    fn confirmed(&mut self, tick: u32, checksum: u64) -> Result<()>;
}
