//! Keeps each unit's cell and sight true to the positions. No other code tells it what moved.

use super::{Army, Filed, Grid, Sight, Terrain, Transform};
use ecs::prelude::*;

#[system]
#[filter(Changed<field!(Transform.position)>)]
fn file_moved(#[read] transform: &Transform, #[read] army: &Army, #[write] filed: &mut Filed, grid: Res<Grid>) {
    *filed = grid.file(*army, transform.position);
}

#[system(parallel)]
#[filter(Changed<field!(Transform.position)>)]
fn trace_moved(#[read] transform: &Transform, #[write] sight: &mut Sight, terrain: Res<Terrain>) {
    *sight = Sight::trace(&terrain, transform.position.tile());
}

#[system]
fn file_all(#[read] transform: &Transform, #[read] army: &Army, #[write] filed: &mut Filed, grid: Res<Grid>) {
    *filed = grid.file(*army, transform.position);
}

#[system(parallel)]
fn trace_all(#[read] transform: &Transform, #[write] sight: &mut Sight, terrain: Res<Terrain>) {
    *sight = Sight::trace(&terrain, transform.position.tile());
}

schedule! {
    /// Visits the units that appeared or moved since it last ran.
    pub Upkeep {
        stage upkeep { file_moved, trace_moved }
    }

    /// Gets the result of [`Upkeep`] from scratch. Only the tests and the benchmark run it.
    pub Recompute {
        stage recompute { file_all, trace_all }
    }
}
