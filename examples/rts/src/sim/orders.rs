//! The players' input, which is all of the game that crosses the network.

use super::math::Random;
use super::{Army, Terrain, Vec2};
use serde::{Deserialize, Serialize};

/// What a player wants in one tick. Its size is fixed, as ggrs requires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    /// Whether units with no enemy in sight go to the rally point, or stand.
    pub march: bool,
    /// The rally point, in 256ths of the field's width and height.
    pub rally: (u8, u8),
}

impl Order {
    /// For how many ticks a scripted player keeps to one order.
    pub const PERIOD: u32 = 20;

    /// The order of a scripted player: a point near the middle, in the enemy's half.
    ///
    /// It does not depend on the world, so a game over the network equals one in a single process.
    pub fn scripted(seed: u64, army: Army, tick: u32) -> Self {
        let mut random = Random::new(seed, u64::from(tick / Self::PERIOD + 1) * 2 + army as u64);
        let depth = random.below(32) as u8;
        let x = if army == Army::Red { 128 + depth } else { 127 - depth };
        Self { march: true, rally: (x, 48 + random.below(160) as u8) }
    }

    pub(crate) fn goal(self, terrain: &Terrain) -> Option<Vec2> {
        let (width, height) = terrain.size();
        let tile = (i32::from(self.rally.0) * width / 256, i32::from(self.rally.1) * height / 256);
        self.march.then_some(Vec2::centre_of(tile))
    }
}

/// This tick's order for each army.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Orders(pub(crate) [Order; 2]);
