//! Changes: the `Changed` filter, scans over raw ticks, and observers.

use super::{Health, Mana, Position, actor, single_threaded, spawned};
use crate::harness::{CHANGED, PUSH, Suite, TUNED, Tags, USUAL};
use crate::workload::delta::*;
use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

trait Tracked: Value + Component<Mutability = Mutable> {}
impl<T: Value + Component<Mutability = Mutable>> Tracked for T {}

#[derive(Clone, Copy)]
enum Scan {
    Filter,
    Contiguous,
    Blocks,
}

const SCANS: [(Scan, &str, Tags); 3] = [
    (Scan::Filter, "Changed", USUAL.union(CHANGED)),
    (Scan::Contiguous, "contiguous", USUAL),
    (Scan::Blocks, "tick blocks", TUNED),
];

impl Scan {
    fn add<T: Tracked>(self, schedule: &mut Schedule) {
        match self {
            Self::Filter => schedule.add_systems(scan_filter::<T>),
            Self::Contiguous => schedule.add_systems(scan_contiguous::<T>),
            Self::Blocks => schedule.add_systems(scan_blocks::<T>),
        };
    }
}

fn scan_filter<T: Tracked>(query: Query<&T, Changed<T>>) {
    observe(query.iter().fold(0, |sum, c| sum + c.value()));
}

fn scan_contiguous<T: Tracked>(query: Query<Ref<T>>) {
    for column in query.contiguous_iter().unwrap() {
        let (values, ticks) = ContiguousRef::split(column);
        observe(values.iter().zip(ticks.is_changed_iter()).filter(|c| c.1).map(|c| c.0.value()).sum());
    }
}

/// A vectorizable test over 64 raw ticks, then values only where it hits.
fn scan_blocks<T: Tracked>(query: Query<Ref<T>>) {
    for column in query.contiguous_iter().unwrap() {
        let (values, ticks) = ContiguousRef::split(column);
        let now = ticks.this_run().get();
        let window = now.wrapping_sub(ticks.last_run().get());
        let changed = |t: &Tick| now.wrapping_sub(t.get()) < window;
        let rows = |v: &[T], t: &[_]| v.iter().zip(t).filter(|c| changed(c.1)).map(|c| c.0.value()).sum::<i64>();
        let (value_blocks, value_rest) = values.as_chunks::<64>();
        let (tick_blocks, tick_rest) = ticks.changed().as_chunks::<64>();
        let mut sum = rows(value_rest, tick_rest);
        for (v, t) in value_blocks.iter().zip(tick_blocks) {
            if t.iter().fold(false, |any, t| any | changed(t)) {
                sum += rows(v, t);
            }
        }
        observe(sum);
    }
}

#[inline(always)]
fn write<T: Tracked>(world: &mut World, state: &mut QueryState<&'static mut T>, driver: &mut Driver<Entity>) {
    let mut query = state.query_mut(world);
    driver.write(
        #[inline(always)]
        |id, value| *query.get_mut(id).unwrap() = value,
    );
}

type Watched = (QueryState<&'static mut Health>, World, Schedule);

/// Entities with `Health`, whose spawn the observers have consumed.
fn watched(n: usize, scan: Scan, observers: usize) -> (Watched, Vec<Entity>) {
    let ((mut world, ids), mut schedule) = (spawned(n, |_| Health::new(0)), single_threaded());
    (0..observers).for_each(|_| scan.add::<Health>(&mut schedule));
    schedule.run(&mut world);
    take_observed();
    ((world.query(), world, schedule), ids)
}

fn driven(delta: Delta, scan: Scan, observers: usize) -> (Watched, Driver<Entity>) {
    let (watched, ids) = watched(delta.entities, scan, observers);
    (watched, Driver::new(delta, ids))
}

fn scans(suite: &mut Suite, (scan, variant, tags): (Scan, &'static str, Tags)) {
    for delta in sparse() {
        suite.case(delta.name, variant, tags).steady(
            || driven(delta, scan, 1),
            |((health, world, schedule), driver)| {
                write(world, health, driver);
                schedule.run(world);
            },
            |_| take_observed(),
        );
    }
    for delta in THREE_OBSERVERS {
        suite.case(delta.name, variant, tags).steady(
            || {
                let (mut world, ids) = spawned(delta.entities, actor);
                let mut schedule = single_threaded();
                scan.add::<Position>(&mut schedule);
                scan.add::<Health>(&mut schedule);
                scan.add::<Mana>(&mut schedule);
                schedule.run(&mut world);
                ((world.query(), world.query(), world.query()), world, schedule, Driver::new(delta, ids))
            },
            |((position, health, mana), world, schedule, driver)| {
                write::<Position>(world, position, driver);
                write::<Health>(world, health, driver);
                write::<Mana>(world, mana, driver);
                schedule.run(world);
            },
            |_| take_observed(),
        );
    }
    suite.case(ALL_CHANGED, variant, tags).steady(
        || watched(ALL_CHANGED_ENTITIES, scan, 1).0,
        |(health, world, schedule)| {
            let heal = |h: &mut Health| h.hp = h.hp.wrapping_add(1);
            match scan {
                Scan::Filter => health.iter_mut(world).for_each(|mut h| heal(&mut h)),
                _ => health.contiguous_iter_mut(world).unwrap().for_each(|mut h| h.iter_mut().for_each(heal)),
            }
            schedule.run(world);
        },
        |_| take_observed(),
    );
}

/// An observer runs inside every `insert`, and there is no schedule.
fn pushes(suite: &mut Suite) {
    fn watch<T: Tracked>(world: &mut World) {
        world.add_observer(|on: On<Insert<T>>, query: Query<&T>| observe(query.get(on.entity).unwrap().value()));
    }
    fn insert<T: Tracked>(world: &mut World, driver: &mut Driver<Entity>) {
        driver.write(
            #[inline(always)]
            |id, value: T| _ = world.entity_mut(id).insert(value),
        );
    }
    for delta in sparse() {
        suite.case(delta.name, "observer", PUSH).steady(
            || {
                let (mut world, ids) = spawned(delta.entities, |_| Health::new(0));
                watch::<Health>(&mut world);
                (world, Driver::new(delta, ids))
            },
            |(world, driver)| insert::<Health>(world, driver),
            |_| take_observed(),
        );
    }
    for delta in THREE_OBSERVERS {
        suite.case(delta.name, "observer", PUSH).steady(
            || {
                let (mut world, ids) = spawned(delta.entities, actor);
                watch::<Position>(&mut world);
                watch::<Health>(&mut world);
                watch::<Mana>(&mut world);
                (world, Driver::new(delta, ids))
            },
            |(world, driver)| {
                insert::<Position>(world, driver);
                insert::<Health>(world, driver);
                insert::<Mana>(world, driver);
            },
            |_| take_observed(),
        );
    }
}

pub fn cases(suite: &mut Suite) {
    SCANS.into_iter().for_each(|scan| scans(suite, scan));
    pushes(suite);
    for (delta, observers) in WATCHED_WRITES {
        suite.case(delta.name, "Changed", USUAL | CHANGED).steady(
            || driven(delta, Scan::Filter, observers),
            |((health, world, _), driver)| write(world, health, driver),
            |((_, world, schedule), _)| {
                schedule.run(world);
                take_observed()
            },
        );
    }
}
