//! Keeps the grid and each unit's sight true to the positions. No other code tells it what moved.

use super::{Army, Filed, Grid, Sight, Terrain, Transform};
use ecs::prelude::*;

#[system]
fn unfile_dead(mut dead: Removed<Filed>, mut grid: ResMut<Grid>) {
    for (entity, filed) in dead.read() {
        if let Some(&filed) = filed {
            grid.remove(entity, filed);
        }
    }
}

#[system]
#[filter(Changed<field!(Transform.position)>)]
fn file_moved(
    entity: Entity,
    #[read] transform: &Transform,
    #[read] army: &Army,
    #[write] filed: &mut Filed,
    mut grid: ResMut<Grid>,
) {
    grid.file(entity, *army, transform.position, filed);
}

#[system(parallel)]
#[filter(Changed<field!(Transform.position)>)]
fn trace_moved(#[read] transform: &Transform, #[write] sight: &mut Sight, terrain: Res<Terrain>) {
    *sight = Sight::trace(&terrain, transform.position.tile());
}

#[system]
fn file_all(mut units: Query<(Entity, &Transform, &Army, &mut Filed)>, grid: ResMut<Grid>) {
    let grid = grid.into_inner();
    grid.clear();
    units.for_each(|(entity, transform, army, filed)| {
        *filed = grid.append(entity, *army, transform.position);
    });
}

#[system(parallel)]
fn trace_all(#[read] transform: &Transform, #[write] sight: &mut Sight, terrain: Res<Terrain>) {
    *sight = Sight::trace(&terrain, transform.position.tile());
}

schedule! {
    /// Visits the units that appeared, moved or died since it last ran.
    pub Upkeep {
        stage upkeep { unfile_dead -> file_moved, trace_moved }
    }

    /// Gets the result of [`Upkeep`] from scratch. Only the tests and the benchmark run it.
    pub Recompute {
        stage recompute { file_all, trace_all }
    }
}
