//! Every pair, as two nested loops over one list.

use super::{Position, Velocity, mover};
use crate::harness::{Suite, TUNED};
use crate::workload::pairs::*;

fn visit(mut rest: &mut [(Position, Velocity)], force: impl Fn(Vector, Vector) -> Option<Vector>) {
    while let Some((first, later)) = rest.split_first_mut() {
        for second in &mut *later {
            let (a, b) = ((&first.0, &mut first.1), (&second.0, &mut second.1));
            interact!(force, a, b);
        }
        rest = later;
    }
}

fn pairs(suite: &mut Suite, name: &'static str, force: impl Fn(Vector, Vector) -> Option<Vector>) {
    suite.case(name, "nested loops", TUNED).steady(
        || (0..BODIES).map(mover).collect::<Vec<_>>(),
        |bodies| visit(bodies, &force),
        |bodies| bodies.iter().map(|(_, v)| bits([v.x, v.y, v.z])).sum(),
    );
}

pub fn cases(suite: &mut Suite) {
    pairs(suite, GRAVITY, attract);
    pairs(suite, COLLISIONS, collide);
}
