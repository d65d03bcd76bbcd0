//! Spawning, despawning, adding, removing and looking up.

use super::*;
use crate::harness::USUAL;
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};
use crate::workload::components::with_fillers;
use crate::workload::structure::*;
use std::hint::black_box;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct SparseData(Data);

type Spawned = (World, Vec<Entity>);

fn bodies() -> Spawned {
    spawned(ENTITIES, body)
}

fn positions() -> Spawned {
    spawned(ENTITIES, |i| mover(i).0)
}

fn crowded() -> Spawned {
    let mut world = World::new();
    macro_rules! spawn {
        ($($n:literal)*) => { $(world.spawn(Filler::<$n>(0.0));)* };
    }
    with_fillers!(spawn);
    let ids = world.spawn_batch((0..ENTITIES).map(body)).collect();
    (world, ids)
}

fn remove_all<T: Component>((world, ids): &mut Spawned) {
    ids.iter().for_each(|&id| _ = world.entity_mut(id).remove::<T>());
    // Frees the removal messages, as the end of a frame would.
    world.clear_trackers();
}

pub fn cases(suite: &mut Suite) {
    suite.case(SPAWN_BATCH, "spawn_batch", USUAL).fresh(
        World::new,
        |w| drop(w.spawn_batch((0..ENTITIES).map(body))),
        sum,
    );
    suite.case(SPAWN_SINGLE, "spawn", USUAL).fresh(
        World::new,
        |w| (0..ENTITIES).for_each(|i| _ = black_box(w.spawn(body(i)).id())),
        sum,
    );
    for (name, setup) in [(DESPAWN, bodies as fn() -> _), (DESPAWN_CROWDED, crowded)] {
        suite.case(name, "despawn", USUAL).fresh(
            setup,
            |(w, ids)| ids.iter().for_each(|&id| assert!(w.despawn(id))),
            |(w, _)| sum(w),
        );
    }
    for (name, setup) in [(ADD_REMOVE, positions as fn() -> _), (ADD_REMOVE_BODIES, bodies)] {
        suite.case(name, "table", USUAL).round_trip(
            setup,
            |(w, ids)| w.insert_batch(ids.iter().map(|&id| (id, Data(1.0)))),
            remove_all::<Data>,
            |(w, _)| sum_data(w),
        );
        suite.case(name, "sparse set", USUAL).round_trip(
            setup,
            |(w, ids)| w.insert_batch(ids.iter().map(|&id| (id, SparseData(Data(1.0))))),
            remove_all::<SparseData>,
            |(w, _)| w.query::<&SparseData>().iter(w).map(|d| d.0.bits()).sum(),
        );
    }
    heap(suite);
    lookups(suite);
}

fn heap(suite: &mut Suite) {
    suite.case(HEAP_BATCH, "spawn_batch", USUAL).footprint(HEAP_ENTITIES, || spawned(HEAP_ENTITIES, mover).0, sum);
    let one_by_one = || {
        let mut world = World::new();
        (0..HEAP_ENTITIES).for_each(|i| _ = world.spawn(mover(i)));
        world
    };
    suite.case(HEAP_SINGLE, "spawn", USUAL).footprint(HEAP_ENTITIES, one_by_one, sum);
}

fn lookups(suite: &mut Suite) {
    suite.case(GET_ONE.name, "query", USUAL).steady(
        || {
            let (mut world, ids) = spawned(GET_ONE.entities, mover);
            (world.query::<&Position>(), world, Lookups::new(GET_ONE, ids))
        },
        |(state, world, lookups)| {
            let query = state.query(world);
            lookups.read(|id| query.get(id).unwrap().bits());
        },
        |(.., lookups)| lookups.total(),
    );
    suite.case(GET_FOUR.name, "query", USUAL).steady(
        || {
            let (mut world, ids) = spawned(GET_FOUR.entities, unit);
            (world.query::<(&Position, &Velocity, &Rotation, &Health)>(), world, Lookups::new(GET_FOUR, ids))
        },
        |(state, world, lookups)| {
            let query = state.query(world);
            lookups.read(|id| unit_bits(query.get(id).unwrap()));
        },
        |(.., lookups)| lookups.total(),
    );
}
