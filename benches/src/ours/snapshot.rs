//! Snapshots, restores and checksums.

use super::*;
use crate::harness::USUAL;
use crate::workload::snapshot::*;

world! { struct Army { components: [Position, Velocity, Rotation, Health] } }

fn army() -> Army {
    spawned(UNITS, unit).0
}

fn checksum(world: &mut Army) -> u64 {
    world.query::<(&Position, &Velocity, &Rotation, &Health)>().iter().map(unit_bits).sum()
}

fn marked(world: &mut Army) -> &mut Army {
    world.query_mut::<(&mut Position, &mut Velocity, &mut Rotation, &mut Health)>().for_each(|_| ());
    world
}

pub fn cases(suite: &mut Suite) {
    suite.case(SNAPSHOT, "snapshot_into", USUAL).steady(
        || (army(), Army::default().snapshot()),
        |(world, snapshot)| marked(world).snapshot_into(snapshot),
        |(_, snapshot)| {
            let mut restored = Army::default();
            restored.restore(snapshot);
            checksum(&mut restored)
        },
    );
    suite.case(RESTORE, "restore", USUAL).steady(
        || {
            let mut world = army();
            let snapshot = world.snapshot();
            world.query_mut::<&mut Health>().for_each(|health| health.hp = 0);
            (world, snapshot)
        },
        |(world, snapshot)| marked(world).restore(snapshot),
        |(world, _)| checksum(world),
    );
    suite.case(HASH, "checksum", USUAL).steady(
        army,
        |world| _ = std::hint::black_box(marked(world).checksum()),
        checksum,
    );
}
