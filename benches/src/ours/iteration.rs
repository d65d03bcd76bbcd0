//! Per-entity systems.

use super::*;
use crate::harness::{GROUPED, SECTOR, Tags, USUAL};
use crate::workload::components::{with_eight_markers, with_markers};
use crate::workload::iteration::*;
use std::hint::black_box;

#[system]
fn advance<S: Step>(#[write] position: &mut Position, #[read] velocity: &Velocity) {
    position.advance(velocity, S::DT);
}

/// Never run. Its presence makes every write to `Position` be tracked.
#[system]
#[filter(Changed)]
fn watch(#[read] position: &Position) {
    black_box(position);
}

#[system]
fn double(#[write] data: &mut Data) {
    data.0 *= 2.0;
}

schedule! {
    ByFrame { stage update { advance::<Frame> } }
    ByWhole { stage update { advance::<Whole> } }
    Watch { stage observe { watch } }
    Double { stage update { double } }
}

module! { trait Kinds { components: [Position, Velocity, Ma, Mb, Mc, Md, Me, Mf, Mg, Mh] } }

world! { struct Tracked { include: [Kinds], schedules: [ByFrame, Watch] } }
world! { struct Loose { include: [Kinds], schedules: [ByFrame, ByWhole] } }
world! { struct Packed { include: [Kinds], groups: [(Position, Velocity)], schedules: [ByFrame] } }
world! { struct Records { include: [Kinds], sectors: [(Position, Velocity)], schedules: [ByFrame] } }

macro_rules! marked_worlds {
    ($($marker:ident)*) => {
        module! { trait Marked { components: [Data, $($marker),*] } }

        fn fragmented<W: Marked + Default>() -> W {
            let mut world = W::default();
            $(world.spawn_batch((0..PER_KIND).map(|_| ($marker(0.0), Data(1.0))));)*
            world
        }
    };
}
with_markers!(marked_worlds);

world! { struct Fragments { include: [Marked], schedules: [Double] } }
world! { struct PackedFragments { include: [Marked], groups: [(Data,)], schedules: [Double] } }

fn spawn_kind<W: Kinds>(world: &mut W, i: usize) -> Entity {
    macro_rules! spawn {
        ($($marker:ident $number:literal)*) => {
            match i % KINDS {
                $($number => world.spawn((mover(i), $marker(0.0))),)*
                _ => unreachable!(),
            }
        };
    }
    with_eight_markers!(spawn)
}

fn populate<W: Kinds + Default>(population: Population) -> W {
    let mut world = W::default();
    match population {
        Population::Tracked(n) => drop(world.spawn_batch((0..n).map(mover))),
        Population::Matching(percent) => {
            let ids = world.spawn_batch((0..ENTITIES).map(|i| mover(i).0));
            (0..ENTITIES).filter(|&i| matches(i, percent)).for_each(|i| world.insert(ids[i], mover(i).1).unwrap());
        }
        Population::Churned => {
            let ids: Vec<_> = (0..ENTITIES).map(|i| spawn_kind(&mut world, i)).collect();
            churned().into_iter().for_each(|i| world.despawn(ids[i]).unwrap());
            churned().into_iter().for_each(|i| _ = spawn_kind(&mut world, i));
        }
        Population::Wide => {
            for i in 0..ENTITIES {
                let entity = world.spawn(mover(i));
                macro_rules! add {
                    ($($marker:ident $number:literal)*) => {
                        $(if has_marker(i, $number) { world.insert(entity, $marker(0.0)).unwrap(); })*
                    };
                }
                with_eight_markers!(add);
            }
        }
    }
    world
}

fn system<W: Kinds + Default + Runs<S>, S>(suite: &mut Suite, movers: Movers, variant: &'static str, tags: Tags) {
    suite.case(movers.name, variant, USUAL | tags).steady(|| populate::<W>(movers.population), run::<W, S>, sum);
}

pub fn cases(suite: &mut Suite) {
    for movers in MOVERS {
        match movers.population {
            Population::Tracked(_) => system::<Tracked, ByFrame>(suite, movers, "system", USUAL),
            _ => system::<Loose, ByFrame>(suite, movers, "system", USUAL),
        }
        if let Population::Matching(_) = movers.population {
            system::<Packed, ByFrame>(suite, movers, "system, grouped", GROUPED);
            system::<Records, ByFrame>(suite, movers, "system, in a sector", SECTOR);
        }
    }
    system::<Loose, ByWhole>(suite, WIDE, "system", USUAL);
    suite.case(FRAGMENTED, "system", USUAL).steady(fragmented::<Fragments>, run::<_, Double>, sum_data);
    suite.case(FRAGMENTED, "system, grouped", USUAL | GROUPED).steady(
        fragmented::<PackedFragments>,
        run::<_, Double>,
        sum_data,
    );
}
