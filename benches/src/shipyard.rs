//! shipyard, with its single-threaded executor.

use crate::harness::{Suite, UNTRACKED, USUAL};
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};
use crate::workload::components::{components, markers, with_eight_markers, with_fillers, with_markers};
use crate::workload::delta::*;
use crate::workload::iteration::{self, Frame, Movers, Population, Step, Whole};
use crate::workload::schedule::{SYSTEMS, TRIVIAL, count_runs, trivial};
use crate::workload::structure::*;
use shipyard::{
    AddComponent, Component, Delete, EntitiesViewMut, EntityId, Get, IntoIter, View, ViewMut, Workload, World, track,
};
use std::hint::black_box;

components!([#[derive(Component)]]);
markers!([#[derive(Component)]]);

/// The same components, with their modifications tracked.
mod tracked {
    use super::{Component, components};

    components!([#[derive(Component)] #[track(Modification)]]);
}

pub fn cases(suite: &mut Suite) {
    changes(suite);
    iteration::MOVERS.into_iter().for_each(|movers| loops::<Frame>(suite, movers));
    loops::<Whole>(suite, iteration::WIDE);
    fragmented(suite);
    structure(suite);
    lookups(suite);
    schedule(suite);
}

type Spawned = (World, Vec<EntityId>);

macro_rules! spawned {
    ($n:expr, $bundle:expr) => {{
        let mut world = World::new();
        let ids: Vec<EntityId> = world.bulk_add_entity((0..$n).map($bundle)).collect();
        (world, ids)
    }};
}

fn sum(world: &mut World) -> u64 {
    world.run(|p: View<Position>| p.iter().map(Position::bits).sum())
}

fn sum_data(world: &mut World) -> u64 {
    world.run(|d: View<Data>| d.iter().map(Data::bits).sum())
}

trait Tracked: Value + Component<Tracking = track::Modification> {}
impl<T: Value + Component<Tracking = track::Modification>> Tracked for T {}

#[inline(always)]
fn write<T: Tracked>(world: &World, driver: &mut Driver<EntityId>) {
    let mut view = world.borrow::<ViewMut<T>>().unwrap();
    driver.write(
        #[inline(always)]
        |id, value| *(&mut view).get(id).unwrap() = value,
    );
}

fn scan<T: Tracked>(view: View<T>) {
    observe(view.modified().iter().fold(0, |sum, c| sum + c.value()));
}

fn changes(suite: &mut Suite) {
    use tracked::{Health, Mana, Position, actor};
    let watched = |n: usize| {
        let (world, ids) = spawned!(n, |_| (Health::new(0),));
        let observers = Workload::new("tick").with_system(scan::<Health>).build().unwrap().0;
        observers.run_with_world(&world).unwrap();
        take_observed();
        (world, observers, ids)
    };
    for delta in sparse() {
        suite.case(delta.name, "modified", USUAL).steady(
            || {
                let (world, observers, ids) = watched(delta.entities);
                (world, observers, Driver::new(delta, ids))
            },
            |(world, observers, driver)| {
                write::<Health>(world, driver);
                observers.run_with_world(world).unwrap();
            },
            |_| take_observed(),
        );
    }
    for delta in THREE_OBSERVERS {
        suite.case(delta.name, "modified", USUAL).steady(
            || {
                let (world, ids) = spawned!(delta.entities, actor);
                let tick = Workload::new("tick").with_system(scan::<Position>).with_system(scan::<Health>);
                let observers = tick.with_system(scan::<Mana>).build().unwrap().0;
                observers.run_with_world(&world).unwrap();
                (world, observers, Driver::new(delta, ids))
            },
            |(world, observers, driver)| {
                write::<Position>(world, driver);
                write::<Health>(world, driver);
                write::<Mana>(world, driver);
                observers.run_with_world(world).unwrap();
            },
            |_| take_observed(),
        );
    }
    suite.case(ALL_CHANGED, "modified", USUAL).steady(
        || watched(ALL_CHANGED_ENTITIES),
        |(world, observers, _)| {
            world.run(|mut health: ViewMut<Health>| (&mut health).iter().for_each(|mut h| h.hp = h.hp.wrapping_add(1)));
            observers.run_with_world(world).unwrap();
        },
        |_| take_observed(),
    );
}

fn spawn_kind(world: &mut World, i: usize) -> EntityId {
    let (p, v) = mover(i);
    macro_rules! spawn {
        ($($marker:ident $number:literal)*) => {
            match i % iteration::KINDS {
                $($number => world.add_entity((p, v, $marker(0.0))),)*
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
        Population::Tracked(n) => _ = world.bulk_add_entity((0..n).map(mover)),
        Population::Matching(percent) => {
            let ids: Vec<_> = world.bulk_add_entity((0..ENTITIES).map(|i| (mover(i).0,))).collect();
            (0..ENTITIES).filter(|&i| matches(i, percent)).for_each(|i| world.add_component(ids[i], mover(i).1));
        }
        Population::Churned => {
            let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
            churned().into_iter().for_each(|i| assert!(world.delete_entity(ids[i])));
            churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
        }
        Population::Wide => {
            for i in 0..ENTITIES {
                let id = world.add_entity(mover(i));
                macro_rules! add {
                    ($($marker:ident $number:literal)*) => {
                        $(if has_marker(i, $number) { world.add_component(id, $marker(0.0)); })*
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
        |w| {
            w.run(|mut p: ViewMut<Position>, v: View<Velocity>| {
                (&mut p, &v).iter().for_each(|(p, v)| p.advance(v, S::DT));
            });
        },
        sum,
    );
    if let Population::Tracked(n) = population {
        suite.case(name, "for_each, tracked", USUAL).steady(
            || spawned!(n, tracked::mover).0,
            |w| {
                w.run(|mut p: ViewMut<tracked::Position>, v: View<tracked::Velocity>| {
                    (&mut p, &v).iter().for_each(|(mut p, v)| p.advance(v, S::DT));
                });
            },
            |w| w.run(|p: View<tracked::Position>| p.iter().map(tracked::Position::bits).sum()),
        );
    }
}

fn fragmented(suite: &mut Suite) {
    use iteration::{FRAGMENTED, PER_KIND};
    suite.case(FRAGMENTED, "for_each", USUAL | UNTRACKED).steady(
        || {
            let mut world = World::new();
            macro_rules! spawn {
                ($($marker:ident)*) => { $(world.bulk_add_entity((0..PER_KIND).map(|_| ($marker(0.0), Data(1.0))));)* };
            }
            with_markers!(spawn);
            world
        },
        |w| w.run(|mut d: ViewMut<Data>| (&mut d).iter().for_each(|d| d.0 *= 2.0)),
        sum_data,
    );
}

fn bodies() -> Spawned {
    spawned!(ENTITIES, body)
}

fn positions() -> Spawned {
    spawned!(ENTITIES, |i| (mover(i).0,))
}

fn crowded() -> Spawned {
    let mut world = World::new();
    macro_rules! spawn {
        ($($n:literal)*) => { $(world.add_entity((Filler::<$n>(0.0),));)* };
    }
    with_fillers!(spawn);
    let ids = world.bulk_add_entity((0..ENTITIES).map(body)).collect();
    (world, ids)
}

fn spawn_one_by_one(
    mut entities: EntitiesViewMut,
    mut m: ViewMut<Matrix>,
    mut p: ViewMut<Position>,
    mut r: ViewMut<Rotation>,
    mut v: ViewMut<Velocity>,
) {
    (0..ENTITIES).for_each(|i| _ = black_box(entities.add_entity((&mut m, &mut p, &mut r, &mut v), body(i))));
}

fn structure(suite: &mut Suite) {
    suite.case(SPAWN_BATCH, "bulk", USUAL).fresh(World::new, |w| _ = w.bulk_add_entity((0..ENTITIES).map(body)), sum);
    suite.case(SPAWN_SINGLE, "views", USUAL).fresh(World::new, |w| w.run(spawn_one_by_one), sum);
    for (name, setup) in [(DESPAWN, bodies as fn() -> _), (DESPAWN_CROWDED, crowded)] {
        suite.case(name, "delete_entity", USUAL).fresh(
            setup,
            |(w, ids)| ids.iter().for_each(|&id| assert!(w.delete_entity(id))),
            |(w, _)| sum(w),
        );
    }
    for (name, setup) in [(ADD_REMOVE, positions as fn() -> _), (ADD_REMOVE_BODIES, bodies)] {
        suite.case(name, "view", USUAL).round_trip(
            setup,
            |(w, ids)| {
                w.run(|mut d: ViewMut<Data>| ids.iter().for_each(|&id| d.add_component_unchecked(id, Data(1.0))));
            },
            |(w, ids)| w.run(|mut d: ViewMut<Data>| ids.iter().for_each(|&id| _ = d.delete(id))),
            |(w, _)| sum_data(w),
        );
    }

    suite.case(HEAP_BATCH, "bulk", USUAL).footprint(HEAP_ENTITIES, || spawned!(HEAP_ENTITIES, mover).0, sum);
    let one_by_one = || {
        let mut world = World::new();
        (0..HEAP_ENTITIES).for_each(|i| _ = world.add_entity(mover(i)));
        world
    };
    suite.case(HEAP_SINGLE, "add_entity", USUAL).footprint(HEAP_ENTITIES, one_by_one, sum);
}

fn lookups(suite: &mut Suite) {
    suite.case(GET_ONE.name, "view", USUAL).steady(
        || {
            let (world, ids) = spawned!(GET_ONE.entities, mover);
            (world, Lookups::new(GET_ONE, ids))
        },
        |(world, lookups)| {
            let view = world.borrow::<View<Position>>().unwrap();
            lookups.read(|id| view.get(id).unwrap().bits());
        },
        |(_, lookups)| lookups.total(),
    );
    suite.case(GET_FOUR.name, "views", USUAL).steady(
        || {
            let (world, ids) = spawned!(GET_FOUR.entities, unit);
            (world, Lookups::new(GET_FOUR, ids))
        },
        |(world, lookups)| {
            let (p, v, r, h) =
                world.borrow::<(View<Position>, View<Velocity>, View<Rotation>, View<Health>)>().unwrap();
            lookups.read(|id| unit_bits((&p, &v, &r, &h).get(id).unwrap()));
        },
        |(_, lookups)| lookups.total(),
    );
}

fn schedule(suite: &mut Suite) {
    suite.case(TRIVIAL, "one thread", USUAL).steady(
        || {
            let system = |p: View<Position>| p.iter().for_each(|p| trivial(p.x));
            let workload = (0..SYSTEMS).fold(Workload::new("tick"), |workload, _| workload.with_system(system));
            (spawned!(1, mover).0, workload.build().unwrap().0)
        },
        |(w, workload)| workload.run_with_world(w).unwrap(),
        |(w, workload)| count_runs(|| workload.run_with_world(w).unwrap()),
    );
}
