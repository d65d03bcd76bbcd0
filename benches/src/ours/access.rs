//! Lookups by id.

use super::*;
use crate::harness::{GROUPED, SECTOR, Tags, USUAL};
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};

module! { trait Units { components: [Position, Velocity, Rotation, Health] } }

world! { struct Loose { include: [Units] } }
world! { struct Packed { include: [Units], groups: [(Position, Velocity, Rotation, Health)] } }
world! { struct Records { include: [Units], sectors: [(Position, Velocity, Rotation, Health)] } }

fn get_four<W: Units + Default>(suite: &mut Suite, variant: &'static str, tags: Tags) {
    suite.case(GET_FOUR.name, variant, USUAL | tags).steady(
        || {
            let (world, ids) = spawned::<W, _>(GET_FOUR.entities, unit);
            (world, Lookups::new(GET_FOUR, ids))
        },
        |(world, lookups)| {
            let query = world.query::<(&Position, &Velocity, &Rotation, &Health)>();
            lookups.read(|id| unit_bits(query.get(id).unwrap()));
        },
        |(_, lookups)| lookups.total(),
    );
}

pub fn cases(suite: &mut Suite) {
    suite.case(GET_ONE.name, "get", USUAL).steady(
        || {
            let (world, ids) = spawned::<Loose, _>(GET_ONE.entities, mover);
            (world, Lookups::new(GET_ONE, ids))
        },
        |(world, lookups)| lookups.read(|id| world.get::<Position>(id).unwrap().bits()),
        |(_, lookups)| lookups.total(),
    );
    get_four::<Loose>(suite, "query", USUAL);
    get_four::<Packed>(suite, "query, grouped", GROUPED);
    get_four::<Records>(suite, "query, in a sector", SECTOR);
}
