//! sparsey. It has no change tracking and no scheduler.

use crate::harness::{GROUPED, Suite, TUNED, Tags, UNTRACKED, USUAL};
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};
use crate::workload::components::{components, markers, with_eight_markers, with_fillers, with_markers};
use crate::workload::iteration::{self, Frame, Movers, Population, Step, Whole};
use crate::workload::structure::*;
use sparsey::{Entity, World};
use std::hint::black_box;

components!([]);
markers!([]);

pub fn cases(suite: &mut Suite) {
    iteration::MOVERS.into_iter().for_each(|movers| loops::<Frame>(suite, movers));
    loops::<Whole>(suite, iteration::WIDE);
    fragmented(suite);
    structure(suite);
    add_remove(suite);
    lookups(suite);
}

/// A variant's name and tags, and whether it has a group.
const LAYOUTS: [(&str, Tags, bool); 2] = [("grouped", USUAL.union(GROUPED), true), ("ungrouped", USUAL, false)];

/// Registers a body's components and no more, since despawning visits every registered type.
fn world(grouped: bool) -> World {
    let mut builder = World::builder();
    builder.register::<Matrix>().register::<Position>().register::<Rotation>().register::<Velocity>();
    if grouped {
        builder.add_group::<(Position, Velocity)>();
    }
    builder.build()
}

fn sum(world: &mut World) -> u64 {
    world.borrow::<Position>().as_slice().iter().map(Position::bits).sum()
}

fn sum_data(world: &mut World) -> u64 {
    world.borrow::<Data>().as_slice().iter().map(Data::bits).sum()
}

fn spawn_kind(world: &mut World, i: usize) -> Entity {
    let (p, v) = mover(i);
    macro_rules! spawn {
        ($($marker:ident $number:literal)*) => {
            match i % iteration::KINDS {
                $($number => world.create((p, v, $marker(0.0))),)*
                _ => unreachable!(),
            }
        };
    }
    with_eight_markers!(spawn)
}

fn populate(population: Population, grouped: bool) -> World {
    use iteration::{ENTITIES, churned, has_marker, matches};
    let mut world = world(grouped);
    macro_rules! register {
        ($($marker:ident $number:literal)*) => { $(world.register::<$marker>();)* };
    }
    with_eight_markers!(register);
    match population {
        Population::Tracked(n) => _ = world.extend((0..n).map(mover)),
        Population::Matching(percent) => {
            let ids = world.extend((0..ENTITIES).map(|i| (mover(i).0,))).to_vec();
            (0..ENTITIES).filter(|&i| matches(i, percent)).for_each(|i| assert!(world.insert(ids[i], (mover(i).1,))));
        }
        Population::Churned => {
            let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
            churned().into_iter().for_each(|i| assert!(world.destroy(ids[i])));
            churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
        }
        Population::Wide => {
            for i in 0..ENTITIES {
                let id = world.create(mover(i));
                macro_rules! add {
                    ($($marker:ident $number:literal)*) => {
                        $(if has_marker(i, $number) { world.insert(id, ($marker(0.0),)); })*
                    };
                }
                with_eight_markers!(add);
            }
        }
    }
    world
}

fn loops<S: Step>(suite: &mut Suite, Movers { name, population }: Movers) {
    for (variant, tags, grouped) in LAYOUTS {
        suite.case(name, variant, tags | UNTRACKED).steady(
            || populate(population, grouped),
            |w| w.for_each::<(&mut Position, &Velocity)>(|(p, v)| p.advance(v, S::DT)),
            sum,
        );
    }
    suite.case(name, "grouped, by four", TUNED | GROUPED | UNTRACKED).steady(
        || populate(population, true),
        |w| {
            let mut query = w.query_all::<(&mut Position, &Velocity)>();
            let (p, v) = query.slice().unwrap();
            advance_by_four(p, v, S::DT);
        },
        sum,
    );
}

fn fragmented(suite: &mut Suite) {
    use iteration::{FRAGMENTED, PER_KIND};
    suite.case(FRAGMENTED, "for_each", USUAL | UNTRACKED).steady(
        || {
            let mut world = World::builder().register::<Data>().build();
            macro_rules! spawn {
                ($($marker:ident)*) => {$(
                    world.register::<$marker>();
                    world.extend((0..PER_KIND).map(|_| ($marker(0.0), Data(1.0))));
                )*};
            }
            with_markers!(spawn);
            world
        },
        |w| w.for_each::<&mut Data>(|d| d.0 *= 2.0),
        sum_data,
    );
}

fn crowded() -> World {
    let mut world = world(false);
    macro_rules! spawn {
        ($($n:literal)*) => {$(
            world.register::<Filler<$n>>();
            world.create((Filler::<$n>(0.0),));
        )*};
    }
    with_fillers!(spawn);
    world
}

/// Without a group, which only adds work here.
fn structure(suite: &mut Suite) {
    let empty: fn() -> World = || world(false);
    suite.case(SPAWN_BATCH, "extend", USUAL).fresh(empty, |w| _ = w.extend((0..ENTITIES).map(body)), sum);
    suite.case(SPAWN_SINGLE, "create", USUAL).fresh(
        empty,
        |w| (0..ENTITIES).for_each(|i| _ = black_box(w.create(body(i)))),
        sum,
    );
    for (name, new) in [(DESPAWN, empty), (DESPAWN_CROWDED, crowded)] {
        suite.case(name, "destroy", USUAL).fresh(
            || {
                let mut world = new();
                let ids = world.extend((0..ENTITIES).map(body)).to_vec();
                (world, ids)
            },
            |(w, ids)| ids.iter().for_each(|&id| assert!(w.destroy(id))),
            |(w, _)| sum(w),
        );
    }

    let batch = || {
        let mut world = empty();
        world.extend((0..HEAP_ENTITIES).map(mover));
        world
    };
    let one_by_one = || {
        let mut world = empty();
        (0..HEAP_ENTITIES).for_each(|i| _ = world.create(mover(i)));
        world
    };
    suite.case(HEAP_BATCH, "extend", USUAL).footprint(HEAP_ENTITIES, batch, sum);
    suite.case(HEAP_SINGLE, "create", USUAL).footprint(HEAP_ENTITIES, one_by_one, sum);
}

fn add_remove(suite: &mut Suite) {
    for name in [ADD_REMOVE, ADD_REMOVE_BODIES] {
        for (variant, tags, grouped) in LAYOUTS {
            let setup = || {
                let mut builder = World::builder();
                builder.register::<Matrix>().register::<Position>().register::<Rotation>().register::<Velocity>();
                builder.register::<Data>();
                if grouped {
                    builder.add_group::<(Position, Data)>();
                }
                let mut world = builder.build();
                let ids = match name {
                    ADD_REMOVE => world.extend((0..ENTITIES).map(|i| (mover(i).0,))).to_vec(),
                    _ => world.extend((0..ENTITIES).map(body)).to_vec(),
                };
                (world, ids)
            };
            suite.case(name, variant, tags).round_trip(
                setup,
                |(w, ids)| ids.iter().for_each(|&id| _ = w.insert(id, (Data(1.0),))),
                |(w, ids)| ids.iter().for_each(|&id| w.delete::<(Data,)>(id)),
                |(w, _)| sum_data(w),
            );
        }
    }
}

fn lookups(suite: &mut Suite) {
    suite.case(GET_ONE.name, "view", USUAL).steady(
        || {
            let mut world = world(false);
            let ids = world.extend((0..GET_ONE.entities).map(mover)).to_vec();
            (world, Lookups::new(GET_ONE, ids))
        },
        |(world, lookups)| {
            let view = world.borrow::<Position>();
            lookups.read(|id| view.get(id).unwrap().bits());
        },
        |(_, lookups)| lookups.total(),
    );
    suite.case(GET_FOUR.name, "query", USUAL).steady(
        || {
            let mut world = world(false);
            world.register::<Health>();
            let ids = world.extend((0..GET_FOUR.entities).map(unit)).to_vec();
            (world, Lookups::new(GET_FOUR, ids))
        },
        |(world, lookups)| {
            let mut query = world.query_one::<(&Position, &Velocity, &Rotation, &Health)>();
            lookups.read(|id| unit_bits(query.get(id).unwrap()));
        },
        |(_, lookups)| lookups.total(),
    );
}
