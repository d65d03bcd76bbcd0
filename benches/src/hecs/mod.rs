//! hecs. It has no scheduler, and detects changes by comparing with a shadow copy.

mod battle;
mod played;

use crate::harness::{Suite, TUNED, UNTRACKED, USUAL};
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};
use crate::workload::components::{components, markers, with_eight_markers, with_fillers, with_markers};
use crate::workload::delta::*;
use crate::workload::iteration::{self, Frame, Movers, Population, Step, Whole};
use crate::workload::structure::*;
use hecs::{Bundle, ChangeTracker, ColumnBatchType, Entity, EntityBuilder, PreparedQuery, World};
use std::hint::black_box;

components!([]);
markers!([]);

pub fn cases(suite: &mut Suite) {
    battle::cases(suite);
    played::cases(suite);
    changes(suite);
    iteration::MOVERS.into_iter().for_each(|movers| loops::<Frame>(suite, movers));
    loops::<Whole>(suite, iteration::WIDE);
    fragmented(suite);
    structure(suite);
    lookups(suite);
}

type Spawned = (World, Vec<Entity>);

fn spawned<B: Bundle + 'static>(n: usize, bundle: fn(usize) -> B) -> Spawned {
    let mut world = World::new();
    let ids = world.spawn_batch((0..n).map(bundle)).collect();
    (world, ids)
}

fn sum(world: &mut World) -> u64 {
    world.query_mut::<&Position>().into_iter().map(Position::bits).sum()
}

fn sum_data(world: &mut World) -> u64 {
    world.query_mut::<&Data>().into_iter().map(Data::bits).sum()
}

fn tracker<T: Value>(world: &mut World) -> ChangeTracker<T> {
    let mut tracker = ChangeTracker::new();
    drop(tracker.track(world));
    tracker
}

#[inline(always)]
fn write<T: Value>(world: &mut World, driver: &mut Driver<Entity>) {
    let mut view = world.view_mut::<&mut T>();
    driver.write(
        #[inline(always)]
        |id, value| *view.get_mut(id).unwrap() = value,
    );
}

fn scan<T: Value>(world: &mut World, tracker: &mut ChangeTracker<T>) {
    observe(tracker.track(world).changed().map(|(_, _, new)| new.value()).sum());
}

fn changes(suite: &mut Suite) {
    for delta in sparse() {
        suite.case(delta.name, "ChangeTracker", USUAL).steady(
            || {
                let (mut world, ids) = spawned(delta.entities, |_| (Health::new(0),));
                (tracker::<Health>(&mut world), world, Driver::new(delta, ids))
            },
            |(health, world, driver)| {
                write::<Health>(world, driver);
                scan(world, health);
            },
            |_| take_observed(),
        );
    }
    for delta in THREE_OBSERVERS {
        suite.case(delta.name, "ChangeTracker", USUAL).steady(
            || {
                let (mut world, ids) = spawned(delta.entities, actor);
                ((tracker(&mut world), tracker(&mut world), tracker(&mut world)), world, Driver::new(delta, ids))
            },
            |((position, health, mana), world, driver)| {
                write::<Position>(world, driver);
                write::<Health>(world, driver);
                write::<Mana>(world, driver);
                scan::<Position>(world, position);
                scan::<Health>(world, health);
                scan::<Mana>(world, mana);
            },
            |_| take_observed(),
        );
    }
    suite.case(ALL_CHANGED, "ChangeTracker", USUAL).steady(
        || {
            let mut world = spawned(ALL_CHANGED_ENTITIES, |_| (Health::new(0),)).0;
            take_observed();
            (tracker::<Health>(&mut world), world)
        },
        |(health, world)| {
            world.query_mut::<&mut Health>().into_iter().for_each(|h| h.hp = h.hp.wrapping_add(1));
            scan(world, health);
        },
        |_| take_observed(),
    );
}

fn spawn_kind(world: &mut World, i: usize) -> Entity {
    let (p, v) = mover(i);
    macro_rules! spawn {
        ($($marker:ident $number:literal)*) => {
            match i % iteration::KINDS {
                $($number => world.spawn((p, v, $marker(0.0))),)*
                _ => unreachable!(),
            }
        };
    }
    with_eight_markers!(spawn)
}

fn populate(population: Population) -> World {
    use iteration::{ENTITIES, churned, has_marker, matches};
    let mut world = World::new();
    match population {
        Population::Tracked(n) => drop(world.spawn_batch((0..n).map(mover))),
        Population::Matching(percent) => {
            let ids: Vec<_> = world.spawn_batch((0..ENTITIES).map(|i| (mover(i).0,))).collect();
            for i in (0..ENTITIES).filter(|&i| matches(i, percent)) {
                world.insert_one(ids[i], mover(i).1).unwrap();
            }
        }
        Population::Churned => {
            let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
            churned().into_iter().for_each(|i| world.despawn(ids[i]).unwrap());
            churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
        }
        Population::Wide => {
            for i in 0..ENTITIES {
                let id = world.spawn(mover(i));
                macro_rules! add {
                    ($($marker:ident $number:literal)*) => {
                        $(if has_marker(i, $number) { world.insert_one(id, $marker(0.0)).unwrap(); })*
                    };
                }
                with_eight_markers!(add);
            }
        }
    }
    world
}

fn loops<S: Step>(suite: &mut Suite, Movers { name, population }: Movers) {
    suite.case(name, "for_each", USUAL | UNTRACKED).steady(
        || populate(population),
        |w| w.query_mut::<(&mut Position, &Velocity)>().into_iter().for_each(|(p, v)| p.advance(v, S::DT)),
        sum,
    );
    suite.case(name, "prepared", USUAL | UNTRACKED).steady(
        || (PreparedQuery::<(&mut Position, &Velocity)>::new(), populate(population)),
        |(q, w)| q.query_mut(w).for_each(|(p, v)| p.advance(v, S::DT)),
        |(_, w)| sum(w),
    );
    suite.case(name, "by four", TUNED | UNTRACKED).steady(
        || populate(population),
        |w| {
            for archetype in w.archetypes() {
                if let (Some(mut p), Some(v)) = (archetype.get::<&mut Position>(), archetype.get::<&Velocity>()) {
                    advance_by_four(&mut p, &v, S::DT);
                }
            }
        },
        sum,
    );
}

fn fragmented(suite: &mut Suite) {
    use iteration::{FRAGMENTED, PER_KIND};
    let setup = || {
        let mut world = World::new();
        macro_rules! spawn {
            ($($marker:ident)*) => { $(world.spawn_batch((0..PER_KIND).map(|_| ($marker(0.0), Data(1.0))));)* };
        }
        with_markers!(spawn);
        world
    };
    suite.case(FRAGMENTED, "for_each", USUAL | UNTRACKED).steady(
        setup,
        |w| w.query_mut::<&mut Data>().into_iter().for_each(|d| d.0 *= 2.0),
        sum_data,
    );
    suite.case(FRAGMENTED, "prepared", USUAL | UNTRACKED).steady(
        || (PreparedQuery::<&mut Data>::new(), setup()),
        |(q, w)| q.query_mut(w).for_each(|d| d.0 *= 2.0),
        |(_, w)| sum_data(w),
    );
}

fn spawn_columns(world: &mut World) {
    let mut layout = ColumnBatchType::new();
    layout.add_bundle::<(Matrix, Position, Rotation, Velocity)>();
    let batch = layout.into_batch(ENTITIES as u32);
    macro_rules! fill {
        ($($field:tt)*) => {$({
            let mut writer = batch.writer().unwrap();
            (0..ENTITIES).for_each(|i| _ = writer.push(body(i).$field));
        })*};
    }
    fill!(0 1 2 3);
    world.spawn_column_batch(batch.build().unwrap());
}

fn bodies() -> Spawned {
    spawned(ENTITIES, body)
}

fn positions() -> Spawned {
    spawned(ENTITIES, |i| (mover(i).0,))
}

fn crowded() -> Spawned {
    let (mut world, mut builder) = (World::new(), EntityBuilder::new());
    macro_rules! spawn {
        ($($n:literal)*) => { $(world.spawn(builder.add(Filler::<$n>(0.0)).build());)* };
    }
    with_fillers!(spawn);
    let ids = world.spawn_batch((0..ENTITIES).map(body)).collect();
    (world, ids)
}

fn structure(suite: &mut Suite) {
    suite.case(SPAWN_BATCH, "spawn_batch", USUAL).fresh(
        World::new,
        |w| drop(w.spawn_batch((0..ENTITIES).map(body))),
        sum,
    );
    suite.case(SPAWN_BATCH, "column batch", TUNED).fresh(World::new, spawn_columns, sum);
    suite.case(SPAWN_SINGLE, "spawn", USUAL).fresh(
        World::new,
        |w| (0..ENTITIES).for_each(|i| _ = black_box(w.spawn(body(i)))),
        sum,
    );
    for (name, setup) in [(DESPAWN, bodies as fn() -> _), (DESPAWN_CROWDED, crowded)] {
        suite.case(name, "despawn", USUAL).fresh(
            setup,
            |(w, ids)| ids.iter().for_each(|&id| w.despawn(id).unwrap()),
            |(w, _)| sum(w),
        );
    }
    for (name, setup) in [(ADD_REMOVE, positions as fn() -> _), (ADD_REMOVE_BODIES, bodies)] {
        suite.case(name, "insert_one", USUAL).round_trip(
            setup,
            |(w, ids)| ids.iter().for_each(|&id| w.insert_one(id, Data(1.0)).unwrap()),
            |(w, ids)| ids.iter().for_each(|&id| _ = w.remove_one::<Data>(id).unwrap()),
            |(w, _)| sum_data(w),
        );
    }

    suite.case(HEAP_BATCH, "spawn_batch", USUAL).footprint(HEAP_ENTITIES, || spawned(HEAP_ENTITIES, mover).0, sum);
    let one_by_one = || {
        let mut world = World::new();
        (0..HEAP_ENTITIES).for_each(|i| _ = world.spawn(mover(i)));
        world
    };
    suite.case(HEAP_SINGLE, "spawn", USUAL).footprint(HEAP_ENTITIES, one_by_one, sum);
}

fn lookups(suite: &mut Suite) {
    suite.case(GET_ONE.name, "view", USUAL).steady(
        || {
            let (world, ids) = spawned(GET_ONE.entities, mover);
            (world, Lookups::new(GET_ONE, ids))
        },
        |(world, lookups)| {
            let view = world.view_mut::<&Position>();
            lookups.read(|id| view.get(id).unwrap().bits());
        },
        |(_, lookups)| lookups.total(),
    );
    suite.case(GET_FOUR.name, "view", USUAL).steady(
        || {
            let (world, ids) = spawned(GET_FOUR.entities, unit);
            (world, Lookups::new(GET_FOUR, ids))
        },
        |(world, lookups)| {
            let view = world.view_mut::<(&Position, &Velocity, &Rotation, &Health)>();
            lookups.read(|id| unit_bits(view.get(id).unwrap()));
        },
        |(_, lookups)| lookups.total(),
    );
}
