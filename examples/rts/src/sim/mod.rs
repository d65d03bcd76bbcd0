//! The simulation: a function of its [`Setup`] and the players' [`Order`]s, and of nothing else.

mod battle;
mod grid;
pub(crate) mod math;
mod orders;
mod sight;
mod terrain;
mod units;
mod upkeep;

pub use grid::{Filed, Grid};
pub use math::Vec2;
pub use orders::Order;
pub use sight::Sight;
pub use terrain::Terrain;
pub use units::{Army, Crowding, Fading, Health, Target, Tracer, Transform, Weapon, Wreck, soldier};
pub use upkeep::{Recompute, Upkeep};

use crate::draw::Draw;
use battle::{Battle, Hit};
use ecs::prelude::*;
use math::Random;
use orders::Orders;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The pace of a game that somebody watches.
pub const TICKS_PER_SECOND: u32 = 30;

/// The tiles between the armies at the start.
const GAP: i32 = 20;

/// What the players must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The size of both armies together.
    pub units: u32,
    /// The length of the game.
    pub ticks: u32,
    /// Decides the terrain, the starting positions and the scripted orders.
    pub seed: u64,
}

impl Setup {
    /// The scripted orders of both armies for a tick.
    pub fn orders(self, tick: u32) -> [Order; 2] {
        Army::BOTH.map(|army| Order::scripted(self.seed, army, tick))
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--units {} --ticks {} --seed {}", self.units, self.ticks, self.seed)
    }
}

/// The ticks played.
#[derive(Clone, Default, Serialize)]
struct Clock(u32);

world! {
    /// The whole state of a game.
    #[derive(Clone)]
    pub struct Game {
        components: [Transform, Army, Health, Target, Crowding, Weapon, Sight, Filed, Tracer, Wreck, Fading],
        resources: [Terrain, Grid, Orders, Clock],
        events: [Hit],
        indexes: [#[ordered] Filed],
        schedules: [Battle, Upkeep, Recompute],
        views: [Draw],
    }
}

impl Game {
    /// Two armies, each scattered over its end of the field.
    pub fn new(setup: Setup) -> Self {
        let terrain = Terrain::new(setup.units, setup.seed);
        let (width, height) = terrain.size();
        let mut random = Random::new(setup.seed, 0);
        let mut place = |army| loop {
            let depth = random.below((width - GAP) / 2);
            let tile = (if army == Army::Red { depth } else { width - 1 - depth }, random.below(height));
            if terrain.is_open(tile) {
                break Vec2::centre_of(tile)
                    + Vec2::new(random.below(80) as f32 - 40.0, random.below(80) as f32 - 40.0) * 0.01;
            }
        };

        let mut game = Self::default();
        let armies = Army::BOTH.into_iter().cycle().take(setup.units as usize);
        game.spawn_batch(armies.map(|army| soldier(army, place(army))));
        *game.resource_mut() = Grid::new(terrain.size());
        *game.resource_mut() = terrain;
        game.run::<Upkeep>();
        game
    }

    /// Plays one tick, with an order for each army.
    pub fn step(&mut self, orders: [Order; 2]) {
        *self.resource_mut() = Orders(orders);
        self.run::<Battle>();
        self.run::<Upkeep>();
        self.resource_mut::<Clock>().0 += 1;
    }

    /// The ticks played. [`World::current_tick`] counts runs of schedules, of which a step has two.
    pub fn played(&self) -> u32 {
        self.resource::<Clock>().0
    }

    /// The living units of an army.
    pub fn strength(&self, army: Army) -> usize {
        self.query::<&Army>().iter().filter(|&&theirs| theirs == army).count()
    }

    /// Whether two games have the same grid, and the same sight for each unit.
    pub fn has_same_grid_and_sight(&self, other: &Self) -> bool {
        type Derived<'a> = (Entity, &'a Sight, &'a Filed);
        self.index::<Filed>().range(..).eq(other.index::<Filed>().range(..))
            && self.query::<Derived>().iter().eq(other.query::<Derived>().iter())
    }
}
