//! Every pair of entities.

use super::{Position, Velocity, mover, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::pairs::*;
use ecs::prelude::*;

world! { struct Space { components: [Position, Velocity] } }

fn pairs(suite: &mut Suite, name: &'static str, force: impl Fn(Vector, Vector) -> Option<Vector>) {
    suite.case(name, "for_each_pair", USUAL).steady(
        || spawned::<Space, _>(BODIES, mover).0,
        |world| world.query_mut::<(&Position, &mut Velocity)>().for_each_pair(|a, b| interact!(force, a, b)),
        |world| world.query::<&Velocity>().iter().map(|v| bits([v.x, v.y, v.z])).sum(),
    );
}

pub fn cases(suite: &mut Suite) {
    pairs(suite, GRAVITY, attract);
    pairs(suite, COLLISIONS, collide);
}
