//! Spawning, despawning, adding, removing and compacting.

use super::*;
use crate::harness::{GROUPED, SECTOR, TUNED, Tags, USUAL};
use crate::workload::components::with_fillers;
use crate::workload::structure::*;
use std::hint::black_box;

module! { trait Bodies { components: [Matrix, Position, Rotation, Velocity, Data] } }

world! { struct Loose { include: [Bodies] } }
world! { struct Packed { include: [Bodies], groups: [(Position, Data)] } }
world! { struct Records { include: [Bodies], sectors: [(Position, Data)] } }
world! { struct Movers { components: [Position, Velocity] } }
world! { struct MoverRecords { components: [Position, Velocity], sectors: [(Position, Velocity)] } }

macro_rules! crowded {
    ($($n:literal)*) => {
        world! { struct Crowded { components: [Matrix, Position, Rotation, Velocity, $(Filler<$n>),*] } }

        fn crowded() -> (Crowded, Vec<Entity>) {
            let mut world = Crowded::default();
            $(world.spawn(Filler::<$n>(0.0));)*
            let ids = world.spawn_batch((0..ENTITIES).map(body));
            (world, ids)
        }
    };
}
with_fillers!(crowded);

fn despawn<W: Has<Position>>(suite: &mut Suite, name: &'static str, setup: impl Fn() -> (W, Vec<Entity>)) {
    suite.case(name, "despawn", USUAL).fresh(
        setup,
        |(world, ids)| ids.iter().for_each(|&id| world.despawn(id).unwrap()),
        |(world, _)| sum(world),
    );
}

fn add_remove<W: Bodies>(
    suite: &mut Suite,
    name: &'static str,
    variant: &'static str,
    tags: Tags,
    setup: impl FnOnce() -> (W, Vec<Entity>),
) {
    suite.case(name, variant, USUAL | tags).round_trip(
        setup,
        |(world, ids)| ids.iter().for_each(|&id| world.insert(id, Data(1.0)).unwrap()),
        |(world, ids)| ids.iter().for_each(|&id| world.remove::<Data>(id).unwrap()),
        |(world, _)| sum_data(world),
    );
}

fn add_remove_in_batches(suite: &mut Suite, name: &'static str, setup: impl FnOnce() -> (Loose, Vec<Entity>)) {
    suite.case(name, "insert_batch", TUNED).round_trip(
        setup,
        |(world, ids)| world.insert_batch(ids.iter().map(|&id| (id, Data(1.0)))).unwrap(),
        |(world, ids)| world.remove_batch::<Data>(ids.iter().copied()).unwrap(),
        |(world, _)| sum_data(world),
    );
}

fn with_holes(records: usize) -> MoverRecords {
    let (mut world, ids) = spawned::<MoverRecords, _>(records, mover);
    (0..records).filter(|&i| is_erased(i)).for_each(|i| world.despawn(ids[i]).unwrap());
    world
}

pub fn cases(suite: &mut Suite) {
    suite.case(SPAWN_BATCH, "spawn_batch", USUAL).fresh(
        Loose::default,
        |world| drop(world.spawn_batch((0..ENTITIES).map(body))),
        sum,
    );
    suite.case(SPAWN_SINGLE, "spawn", USUAL).fresh(
        Loose::default,
        |world| (0..ENTITIES).for_each(|i| _ = black_box(world.spawn(body(i)))),
        sum,
    );
    despawn(suite, DESPAWN, || spawned::<Loose, _>(ENTITIES, body));
    despawn(suite, DESPAWN_CROWDED, crowded);

    let position = |i| mover(i).0;
    add_remove(suite, ADD_REMOVE, "insert", USUAL, || spawned::<Loose, _>(ENTITIES, position));
    add_remove(suite, ADD_REMOVE, "grouped", GROUPED, || spawned::<Packed, _>(ENTITIES, position));
    add_remove(suite, ADD_REMOVE, "in a sector", SECTOR, || spawned::<Records, _>(ENTITIES, position));
    add_remove(suite, ADD_REMOVE_BODIES, "insert", USUAL, || spawned::<Loose, _>(ENTITIES, body));
    add_remove_in_batches(suite, ADD_REMOVE, || spawned(ENTITIES, position));
    add_remove_in_batches(suite, ADD_REMOVE_BODIES, || spawned(ENTITIES, body));

    for (name, records) in COMPACTION {
        suite.case(name, "compact", USUAL | SECTOR).fresh(
            || with_holes(records),
            |world| world.sector_mut::<(Position, Velocity)>().compact(),
            sum,
        );
    }

    suite.case(HEAP_BATCH, "spawn_batch", USUAL).footprint(
        HEAP_ENTITIES,
        || spawned::<Movers, _>(HEAP_ENTITIES, mover).0,
        sum,
    );
    let one_by_one = || {
        let mut world = Movers::default();
        (0..HEAP_ENTITIES).for_each(|i| _ = world.spawn(mover(i)));
        world
    };
    suite.case(HEAP_SINGLE, "spawn", USUAL).footprint(HEAP_ENTITIES, one_by_one, sum);
}
