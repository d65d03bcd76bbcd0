//! Loops, with and without change ticks. `for_each` is faster than a `for` loop throughout.

use super::*;
use crate::harness::{FOR_EACH, TUNED, UNTRACKED, USUAL};
use crate::workload::components::{with_eight_markers, with_markers};
use crate::workload::iteration::*;

fn spawn_kind(world: &mut World, i: usize) -> Entity {
    macro_rules! spawn {
        ($($marker:ident $number:literal)*) => {
            match i % KINDS {
                $($number => world.spawn((mover(i), $marker(0.0))).id(),)*
                _ => unreachable!(),
            }
        };
    }
    with_eight_markers!(spawn)
}

fn populate(population: Population) -> World {
    let mut world = World::new();
    match population {
        Population::Tracked(n) => drop(world.spawn_batch((0..n).map(mover))),
        Population::Matching(percent) => {
            let ids: Vec<_> = world.spawn_batch((0..ENTITIES).map(|i| mover(i).0)).collect();
            world.insert_batch((0..ENTITIES).filter(|&i| matches(i, percent)).map(|i| (ids[i], mover(i).1)));
        }
        Population::Churned => {
            let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
            churned().into_iter().for_each(|i| assert!(world.despawn(ids[i])));
            churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
        }
        Population::Wide => {
            for i in 0..ENTITIES {
                let mut entity = world.spawn(mover(i));
                macro_rules! add {
                    ($($marker:ident $number:literal)*) => {
                        $(if has_marker(i, $number) { entity.insert($marker(0.0)); })*
                    };
                }
                with_eight_markers!(add);
            }
        }
    }
    world
}

type State = (QueryState<(&'static mut Position, &'static Velocity)>, World);

#[inline(always)]
fn advance(positions: &mut [Position], velocities: &[Velocity], dt: f32) {
    positions.iter_mut().zip(velocities).for_each(|(p, v)| p.advance(v, dt));
}

fn loops<S: Step>(suite: &mut Suite, Movers { name, population }: Movers) {
    let setup = || -> State {
        let mut world = populate(population);
        (world.query(), world)
    };
    let check = |(_, world): &mut State| sum(world);
    suite.case(name, "for_each", USUAL | FOR_EACH).steady(
        setup,
        |(q, w)| q.iter_mut(w).for_each(|(mut p, v)| p.advance(v, S::DT)),
        check,
    );
    suite.case(name, "for_each, bypass", USUAL | FOR_EACH | UNTRACKED).steady(
        setup,
        |(q, w)| q.iter_mut(w).for_each(|(mut p, v)| p.bypass_change_detection().advance(v, S::DT)),
        check,
    );
    suite.case(name, "contiguous, bypass", USUAL | UNTRACKED).steady(
        setup,
        |(q, w)| {
            q.contiguous_iter_mut(w).unwrap().for_each(|(mut p, v)| advance(p.bypass_change_detection(), v, S::DT));
        },
        check,
    );
    suite.case(name, "by four, bypass", TUNED | UNTRACKED).steady(
        setup,
        |(q, w)| {
            for (mut p, v) in q.contiguous_iter_mut(w).unwrap() {
                advance_by_four(p.bypass_change_detection(), v, S::DT);
            }
        },
        check,
    );
    if let Population::Tracked(_) = population {
        suite.case(name, "contiguous", USUAL).steady(
            setup,
            |(q, w)| q.contiguous_iter_mut(w).unwrap().for_each(|(mut p, v)| advance(&mut p, v, S::DT)),
            check,
        );
        suite.case(name, "by four", TUNED).steady(
            setup,
            |(q, w)| q.contiguous_iter_mut(w).unwrap().for_each(|(mut p, v)| advance_by_four(&mut p, v, S::DT)),
            check,
        );
    }
}

fn fragmented() -> (QueryState<&'static mut Data>, World) {
    let mut world = World::new();
    macro_rules! spawn {
        ($($marker:ident)*) => { $(world.spawn_batch((0..PER_KIND).map(|_| ($marker(0.0), Data(1.0))));)* };
    }
    with_markers!(spawn);
    (world.query(), world)
}

pub fn cases(suite: &mut Suite) {
    MOVERS.into_iter().for_each(|movers| loops::<Frame>(suite, movers));
    loops::<Whole>(suite, WIDE);
    suite.case(FRAGMENTED, "for_each", USUAL | FOR_EACH).steady(
        fragmented,
        |(q, w)| q.iter_mut(w).for_each(|mut d| d.0 *= 2.0),
        |(_, w)| sum_data(w),
    );
    suite.case(FRAGMENTED, "contiguous, bypass", USUAL | UNTRACKED).steady(
        fragmented,
        |(q, w)| {
            for mut column in q.contiguous_iter_mut(w).unwrap() {
                column.bypass_change_detection().iter_mut().for_each(|d| d.0 *= 2.0);
            }
        },
        |(_, w)| sum_data(w),
    );
}
