//! gecs. Its archetypes are fixed at compile time: no adding or removing, change tracking or scheduler.
//! `ecs_world!` defines the query macros for its module, hence a module per world.

#![allow(clippy::too_many_arguments, reason = "`ecs_world!` generates one parameter per archetype")]

use crate::harness::{FIXED, Suite, TUNED, UNTRACKED, USUAL};
use crate::workload::components::{components, markers};
use gecs::prelude::*;

components!([]);
markers!([]);

pub fn cases(suite: &mut Suite) {
    movers::cases(suite);
    churned::cases(suite);
    fragmented::cases(suite);
    bodies::cases(suite);
    units::cases(suite);
}

fn sum(positions: &[Position]) -> u64 {
    positions.iter().map(Position::bits).sum()
}

mod movers {
    use super::*;
    use crate::workload::DT;
    use crate::workload::access::{GET_ONE, Lookups};
    use crate::workload::iteration::*;
    use crate::workload::structure::{HEAP_BATCH, HEAP_ENTITIES, HEAP_SINGLE};

    ecs_world! {
        ecs_name!(MoverWorld);
        ecs_archetype!(Mover, dyn, Position, Velocity);
        ecs_archetype!(Still, dyn, Position);
    }

    fn filled(mut world: MoverWorld, n: usize, percent: u64) -> MoverWorld {
        for i in 0..n {
            if matches(i, percent) {
                world.create::<Mover>(mover(i));
            } else {
                world.create::<Still>((mover(i).0,));
            }
        }
        world
    }

    fn checksum(world: &mut MoverWorld) -> u64 {
        let movers = sum(world.archetype_mut::<Mover>().get_slice::<Position>());
        movers + sum(world.archetype_mut::<Still>().get_slice::<Position>())
    }

    pub fn cases(suite: &mut Suite) {
        for Movers { name, population } in MOVERS {
            let (n, percent) = match population {
                Population::Tracked(n) => (n, 100),
                Population::Matching(percent) => (ENTITIES, percent),
                Population::Churned | Population::Wide => continue,
            };
            let setup = || filled(MoverWorld::default(), n, percent);
            suite.case(name, "ecs_iter", USUAL | UNTRACKED | FIXED).steady(
                setup,
                |w| {
                    ecs_iter!(w, |p: &mut Position, v: &Velocity| p.advance(v, DT));
                },
                checksum,
            );
            suite.case(name, "by four", TUNED | UNTRACKED | FIXED).steady(
                setup,
                |w| {
                    let movers = w.archetype::<Mover>();
                    advance_by_four(&mut movers.borrow_slice_mut::<Position>(), &movers.borrow_slice::<Velocity>(), DT);
                },
                checksum,
            );
        }
        suite.case(GET_ONE.name, "ecs_find", USUAL | FIXED).steady(
            || {
                let mut world = MoverWorld::with_capacity(GET_ONE.entities, 0);
                let ids = (0..GET_ONE.entities).map(|i| world.create::<Mover>(mover(i))).collect();
                (world, Lookups::new(GET_ONE, ids))
            },
            |(w, lookups)| lookups.read(|id| ecs_find!(w, id, |p: &Position| -> u64 { p.bits() }).unwrap()),
            |(_, lookups)| lookups.total(),
        );
        for (name, variant, capacity) in [(HEAP_BATCH, "with_capacity", HEAP_ENTITIES), (HEAP_SINGLE, "create", 0)] {
            let build = || filled(MoverWorld::with_capacity(capacity, 0), HEAP_ENTITIES, 100);
            suite.case(name, variant, USUAL | FIXED).footprint(HEAP_ENTITIES, build, checksum);
        }
    }
}

mod churned {
    use super::*;
    use crate::workload::DT;
    use crate::workload::iteration::{CHURNED, ENTITIES, KINDS, churned};

    ecs_world! {
        ecs_name!(KindWorld);
        ecs_archetype!(KindA, dyn, Position, Velocity, Ma);
        ecs_archetype!(KindB, dyn, Position, Velocity, Mb);
        ecs_archetype!(KindC, dyn, Position, Velocity, Mc);
        ecs_archetype!(KindD, dyn, Position, Velocity, Md);
        ecs_archetype!(KindE, dyn, Position, Velocity, Me);
        ecs_archetype!(KindF, dyn, Position, Velocity, Mf);
        ecs_archetype!(KindG, dyn, Position, Velocity, Mg);
        ecs_archetype!(KindH, dyn, Position, Velocity, Mh);
    }

    fn spawn_kind(world: &mut KindWorld, i: usize) -> EntityAny {
        let (p, v) = mover(i);
        macro_rules! spawn {
            ($($kind:ident $number:literal)*) => {
                match i % KINDS {
                    $($number => world.create::<$kind>((p, v, Default::default())).into(),)*
                    _ => unreachable!(),
                }
            };
        }
        spawn!(KindA 0 KindB 1 KindC 2 KindD 3 KindE 4 KindF 5 KindG 6 KindH 7)
    }

    fn destroy_kind(world: &mut KindWorld, i: usize, id: EntityAny) {
        macro_rules! destroy {
            ($($kind:ident $number:literal)*) => {
                match i % KINDS {
                    $($number => assert!(world.destroy(Entity::<$kind>::from_any(id)).is_some()),)*
                    _ => unreachable!(),
                }
            };
        }
        destroy!(KindA 0 KindB 1 KindC 2 KindD 3 KindE 4 KindF 5 KindG 6 KindH 7);
    }

    pub fn cases(suite: &mut Suite) {
        suite.case(CHURNED.name, "ecs_iter", USUAL | UNTRACKED | FIXED).steady(
            || {
                let mut world = KindWorld::default();
                let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
                churned().into_iter().for_each(|i| destroy_kind(&mut world, i, ids[i]));
                churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
                world
            },
            |w| {
                ecs_iter!(w, |p: &mut Position, v: &Velocity| p.advance(v, DT));
            },
            |w| {
                let mut sum = 0;
                ecs_iter!(w, |p: &Position| sum += p.bits());
                sum
            },
        );
    }
}

mod fragmented {
    use super::*;
    use crate::workload::iteration::{FRAGMENTED, PER_KIND};

    ecs_world! {
        ecs_name!(FragmentedWorld);
        ecs_archetype!(ArchA, dyn, Data, Ma);
        ecs_archetype!(ArchB, dyn, Data, Mb);
        ecs_archetype!(ArchC, dyn, Data, Mc);
        ecs_archetype!(ArchD, dyn, Data, Md);
        ecs_archetype!(ArchE, dyn, Data, Me);
        ecs_archetype!(ArchF, dyn, Data, Mf);
        ecs_archetype!(ArchG, dyn, Data, Mg);
        ecs_archetype!(ArchH, dyn, Data, Mh);
        ecs_archetype!(ArchI, dyn, Data, Mi);
        ecs_archetype!(ArchJ, dyn, Data, Mj);
        ecs_archetype!(ArchK, dyn, Data, Mk);
        ecs_archetype!(ArchL, dyn, Data, Ml);
        ecs_archetype!(ArchM, dyn, Data, Mm);
        ecs_archetype!(ArchN, dyn, Data, Mn);
        ecs_archetype!(ArchO, dyn, Data, Mo);
        ecs_archetype!(ArchP, dyn, Data, Mp);
        ecs_archetype!(ArchQ, dyn, Data, Mq);
        ecs_archetype!(ArchR, dyn, Data, Mr);
        ecs_archetype!(ArchS, dyn, Data, Ms);
        ecs_archetype!(ArchT, dyn, Data, Mt);
        ecs_archetype!(ArchU, dyn, Data, Mu);
        ecs_archetype!(ArchV, dyn, Data, Mv);
        ecs_archetype!(ArchW, dyn, Data, Mw);
        ecs_archetype!(ArchX, dyn, Data, Mx);
        ecs_archetype!(ArchY, dyn, Data, My);
        ecs_archetype!(ArchZ, dyn, Data, Mz);
    }

    fn setup() -> FragmentedWorld {
        let mut world = FragmentedWorld::default();
        macro_rules! spawn {
            ($($archetype:ident)*) => {
                $((0..PER_KIND).for_each(|_| _ = world.create::<$archetype>((Data(1.0), Default::default())));)*
            };
        }
        spawn!(ArchA ArchB ArchC ArchD ArchE ArchF ArchG ArchH ArchI ArchJ ArchK ArchL ArchM);
        spawn!(ArchN ArchO ArchP ArchQ ArchR ArchS ArchT ArchU ArchV ArchW ArchX ArchY ArchZ);
        world
    }

    pub fn cases(suite: &mut Suite) {
        suite.case(FRAGMENTED, "ecs_iter", USUAL | UNTRACKED | FIXED).steady(
            setup,
            |w| {
                ecs_iter!(w, |d: &mut Data| d.0 *= 2.0);
            },
            |w| {
                let mut sum = 0;
                ecs_iter!(w, |d: &Data| sum += d.bits());
                sum
            },
        );
    }
}

mod bodies {
    use super::*;
    use crate::workload::structure::{DESPAWN, ENTITIES, SPAWN_BATCH, SPAWN_SINGLE};
    use std::hint::black_box;

    ecs_world! {
        ecs_name!(BodyWorld);
        ecs_archetype!(Body, dyn, Matrix, Position, Rotation, Velocity);
    }

    fn checksum(world: &mut BodyWorld) -> u64 {
        sum(world.archetype_mut::<Body>().get_slice::<Position>())
    }

    pub fn cases(suite: &mut Suite) {
        suite.case(SPAWN_BATCH, "with_capacity", USUAL | FIXED).fresh(
            BodyWorld::default,
            |w| {
                *w = BodyWorld::with_capacity(ENTITIES);
                (0..ENTITIES).for_each(|i| _ = w.create::<Body>(body(i)));
            },
            checksum,
        );
        suite.case(SPAWN_SINGLE, "create", USUAL | FIXED).fresh(
            BodyWorld::default,
            |w| (0..ENTITIES).for_each(|i| _ = black_box(w.create::<Body>(body(i)))),
            checksum,
        );
        suite.case(DESPAWN, "destroy", USUAL | FIXED).fresh(
            || {
                let mut world = BodyWorld::with_capacity(ENTITIES);
                let ids: Vec<_> = (0..ENTITIES).map(|i| world.create::<Body>(body(i))).collect();
                (world, ids)
            },
            |(w, ids)| ids.iter().for_each(|&id| assert!(w.destroy(id).is_some())),
            |(w, _)| checksum(w),
        );
    }
}

mod units {
    use super::*;
    use crate::workload::access::{GET_FOUR, Lookups};

    ecs_world! {
        ecs_name!(UnitWorld);
        ecs_archetype!(Unit, dyn, Position, Velocity, Rotation, Health);
    }

    #[inline(always)]
    fn read(world: &mut UnitWorld, id: Entity<Unit>) -> u64 {
        ecs_find!(world, id, |p: &Position, v: &Velocity, r: &Rotation, h: &Health| -> u64 { unit_bits((p, v, r, h)) })
            .unwrap()
    }

    pub fn cases(suite: &mut Suite) {
        suite.case(GET_FOUR.name, "ecs_find", USUAL | FIXED).steady(
            || {
                let mut world = UnitWorld::with_capacity(GET_FOUR.entities);
                let ids = (0..GET_FOUR.entities).map(|i| world.create::<Unit>(unit(i))).collect();
                (world, Lookups::new(GET_FOUR, ids))
            },
            |(w, lookups)| lookups.read(|id| read(w, id)),
            |(_, lookups)| lookups.total(),
        );
    }
}
