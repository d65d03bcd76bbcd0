//! Every pair of entities.

use super::{Position, Velocity, mover, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::pairs::*;

fn pairs(suite: &mut Suite, name: &'static str, force: impl Fn(Vector, Vector) -> Option<Vector>) {
    suite.case(name, "iter_combinations_mut", USUAL).steady(
        || {
            let mut world = spawned(BODIES, mover).0;
            (world.query::<(&Position, &mut Velocity)>(), world)
        },
        |(query, world)| {
            let mut pairs = query.iter_combinations_mut(world);
            while let Some([mut a, mut b]) = pairs.fetch_next() {
                interact!(force, a, b);
            }
        },
        |(query, world)| query.iter(world).map(|(_, v)| bits([v.x, v.y, v.z])).sum(),
    );
}

pub fn cases(suite: &mut Suite) {
    pairs(suite, GRAVITY, attract);
    pairs(suite, COLLISIONS, collide);
}
