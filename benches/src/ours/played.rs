//! The scenes, in the default layout, with `split` and `#[fused]`, and in a group.

use crate::harness::{GROUPED, HINTED, Suite, USUAL};
use crate::workload::played::{FOR_LOOP, Kind, LADEN, LADEN_HEAP, scenes};

/// A world for all scenes, with the components and systems of one of the battle's modules.
macro_rules! scenery {
    ($module:ident, $types:ident, [$($fused:tt)*], [$($groups:tt)*]) => {
        mod $module {
            use super::super::battle::$types::*;
            use crate::workload::battle::bits;
            use crate::workload::played::{Kind, Scene, populate};
            use ecs::{Copied, prelude::*};

            #[system]
            #[filter(With<Flying>)]
            fn fly(#[write] position: &mut Position, #[read] velocity: &Velocity, step: Res<Step>) {
                position.advance(velocity, step.0);
            }

            #[system]
            fn settle(#[write] cargo: &mut Cargo, #[read] position: &Position) {
                cargo.settle(position);
            }

            schedule! {
                Chain { $($fused)* stage update in order { advance, drag, confine, rest, cool } }
                Advance { stage update { advance } }
                Fly { stage update { fly } }
                Steer { stage update { steer } }
                Settle { stage update { settle } }
            }

            world! {
                pub struct Scenery {
                    components: [Position, Velocity, Serial, Health, Energy, Cooldown, Cell, Flying, Goal, Cargo],
                    resources: [Step],
                    groups: [$($groups)*],
                    schedules: [Chain, Advance, Fly, Steer, Settle],
                }
            }

            pub fn setup(scene: Scene) -> Scenery {
                let mut world = Scenery::default();
                world.set_parallel(false);
                macro_rules! call {
                    (spawn, $bundle:expr) => { world.spawn($bundle) };
                    (insert, $id:expr, $bundle:expr) => { world.insert($id, $bundle).unwrap() };
                    (despawn, $id:expr) => { world.despawn($id).unwrap() };
                }
                populate!(scene, call);
                if scene.kind == Kind::Survivors {
                    world.shrink_to_fit();
                }
                world
            }

            pub fn op(kind: Kind) -> fn(&mut Scenery) {
                match kind {
                    Kind::Chain => Scenery::run::<Chain>,
                    Kind::Tagged => Scenery::run::<Fly>,
                    Kind::Steering => Scenery::run::<Steer>,
                    Kind::Laden => Scenery::run::<Settle>,
                    _ => Scenery::run::<Advance>,
                }
            }

            pub fn checksum(world: &mut Scenery) -> u64 {
                let movers: u64 = world.query::<(Copied<Position>, Copied<Velocity>)>().iter().map(|(p, v)| p.bits() + bits(v.x)).sum();
                let energies: u64 = world.query::<&Energy>().iter().map(|it| bits(it.0)).sum();
                movers + energies + world.query::<&Cargo>().iter().map(Cargo::bits).sum::<u64>()
            }
        }
    };
}

scenery!(usual, usual, [], []);
scenery!(hinted, hinted, [#[fused]], []);
scenery!(by_tag, usual, [], [(Position, Velocity, Flying)]);
scenery!(by_goal, usual, [], [(Position, Velocity, Goal)]);

fn for_loop(world: &mut usual::Scenery) {
    use super::battle::usual::{Position, Velocity};
    let mut query = ecs::World::query_mut::<(&mut Position, &Velocity)>(world);
    for (position, velocity) in &mut query {
        position.advance(velocity, crate::workload::DT);
    }
}

pub fn cases(suite: &mut Suite) {
    suite.case(FOR_LOOP.name, "for", USUAL).steady(|| usual::setup(FOR_LOOP), for_loop, usual::checksum);
    for scene in scenes().filter(|scene| scene.kind != Kind::ForLoop) {
        macro_rules! case {
            ($module:ident, $variant:literal, $tags:expr) => {
                suite.case(scene.name, $variant, $tags).steady(
                    || $module::setup(scene),
                    $module::op(scene.kind),
                    $module::checksum,
                )
            };
        }
        case!(usual, "systems", USUAL);
        case!(hinted, "split and fused", HINTED);
        match scene.kind {
            Kind::Tagged => case!(by_tag, "group", USUAL | GROUPED),
            Kind::Steering => case!(by_goal, "group", USUAL | GROUPED),
            _ => {}
        }
    }
    suite.case(LADEN_HEAP, "blocks", USUAL).footprint(LADEN.entities, || usual::setup(LADEN), usual::checksum);
}
