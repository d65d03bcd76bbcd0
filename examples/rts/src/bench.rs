//! Times [`Upkeep`] against [`Recompute`], on twin worlds that get the same writes.

use crate::Result;
use crate::sim::math::Random;
use crate::sim::{Filed, Game, Recompute, Setup, Terrain, Transform, Upkeep, Vec2};
use ecs::prelude::*;
use std::time::{Duration, Instant};

const ROUNDS: usize = 50;

/// The least time that a round took on each side.
#[derive(Clone, Copy, Debug)]
pub struct Minima {
    /// The writes, then [`Upkeep`].
    pub upkeep: Duration,
    /// The writes, then [`Recompute`].
    pub recompute: Duration,
}

/// Runs rounds in which 1% of the units move to another tile and `turning` percent more only turn.
///
/// Fails if the two sides ever differ. `prepare` sets each world's threads and vector width.
pub fn measure(setup: Setup, turning: usize, prepare: impl Fn(&mut Game)) -> Result<Minima> {
    let [mut kept, mut recomputed] = [Game::new(setup), Game::new(setup)];
    prepare(&mut kept);
    prepare(&mut recomputed);
    let mut units: Vec<Entity> = kept.query::<Entity>().iter().collect();
    let mut random = Random::new(setup.seed, 1);
    let mut minima = Minima { upkeep: Duration::MAX, recompute: Duration::MAX };
    for round in 0..ROUNDS {
        let writes = choose_writes(&kept, &mut units, turning, &mut random);
        minima.recompute = minima.recompute.min(time(&mut recomputed, &writes, Game::run::<Recompute>)?);
        minima.upkeep = minima.upkeep.min(time(&mut kept, &writes, Game::run::<Upkeep>)?);
        if !kept.has_same_grid_and_sight(&recomputed) {
            return Err(format!("in round {round}, the upkeep and the recomputation gave different results").into());
        }
    }
    Ok(minima)
}

/// New transforms for a fresh random choice of units, in the order in which a system would write them.
fn choose_writes(game: &Game, units: &mut [Entity], turning: usize, random: &mut Random) -> Vec<(Entity, Transform)> {
    let terrain = game.resource::<Terrain>();
    let movers = units.len().div_ceil(100);
    let mut writes = Vec::new();
    for chosen in 0..units.len().min(movers * (1 + turning)) {
        units.swap(chosen, chosen + random.below((units.len() - chosen) as i32) as usize);
        let mut transform = *game.get::<Transform>(units[chosen]).expect("no unit dies here");
        if chosen < movers {
            let (x, y) = transform.position.tile();
            let mut around = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)];
            around.rotate_left(random.below(4) as usize);
            transform.position =
                Vec2::centre_of(around.into_iter().find(|&tile| terrain.is_open(tile)).unwrap_or((x, y)));
        } else {
            transform.facing = transform.facing.right();
        }
        writes.push((units[chosen], transform));
    }
    writes.sort_unstable_by_key(|(unit, _)| unit.index());
    writes
}

fn time(game: &mut Game, writes: &[(Entity, Transform)], run: fn(&mut Game)) -> Result<Duration> {
    let start = Instant::now();
    for &(unit, transform) in writes {
        game.set(unit, transform)?;
    }
    run(game);
    // An index catches up when it is read.
    _ = game.index::<Filed>();
    Ok(start.elapsed())
}
