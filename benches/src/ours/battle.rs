//! The battle, as it is written without hints and with them.

use crate::harness::{HINTED, Suite, THREADS, USUAL};
use crate::workload::battle::BATTLES;

/// Only the attributes of components and stages, and the way to look up a position, differ.
macro_rules! battle {
    ($module:ident, [$($split:tt)*], [$($fused:tt)*], $lookup:ty) => {
        pub(super) mod $module {
            use crate::workload::{DT, battle::*};
            use ecs::prelude::*;

            rules!([#[derive(Component)]] [$($split)*] Entity);

            pub struct Step(pub f32);

            impl Default for Step {
                fn default() -> Self {
                    Self(DT)
                }
            }

            #[derive(Default)]
            pub struct Army(Vec<Entity>);

            #[system]
            pub fn steer(#[write] velocity: &mut Velocity, #[read] position: &Position, #[read] goal: &Goal) {
                velocity.steer(position, goal);
            }

            #[system]
            #[filter(With<Flying>)]
            fn lift(#[write] velocity: &mut Velocity, #[read] position: &Position) {
                velocity.lift(position);
            }

            #[system]
            pub fn drag(#[write] velocity: &mut Velocity) {
                velocity.drag();
            }

            #[system]
            pub fn advance(#[write] position: &mut Position, #[read] velocity: &Velocity, step: Res<Step>) {
                position.advance(velocity, step.0);
            }

            #[system]
            pub fn confine(#[write] position: &mut Position) {
                position.confine();
            }

            #[system]
            pub fn rest(#[write] energy: &mut Energy, #[read] velocity: &Velocity) {
                energy.rest(velocity);
            }

            #[system]
            fn recharge(#[write] shield: &mut Shield, #[read] energy: &Energy) {
                shield.recharge(energy);
            }

            #[system]
            pub fn cool(#[write] cooldown: &mut Cooldown) {
                cooldown.cool();
            }

            #[system]
            fn locate(#[write] mut cell: Mut<Cell>, #[read] position: &Position) {
                if *cell != position.cell() {
                    *cell = position.cell();
                }
            }

            #[system]
            fn burn(entity: Entity, #[write] burning: &mut Burning, #[write] health: &mut Health, mut commands: Commands<Battle>) {
                if burning.burn(health) {
                    commands.remove::<Burning>(entity);
                }
            }

            #[system]
            fn expire(entity: Entity, #[write] shot: &mut Shot, mut commands: Commands<Battle>) {
                if shot.age() {
                    commands.despawn(entity);
                }
            }

            #[system]
            fn fire(
                #[read] target: &Target,
                #[write] cooldown: &mut Cooldown,
                #[read] position: &Position,
                places: Query<$lookup>,
                mut commands: Commands<Battle>,
            ) {
                if cooldown.fires() && let Some(at) = places.get(target.0) {
                    commands.spawn(shot(*position, at.to_owned()));
                }
            }

            #[system]
            #[filter(Changed<Cell>)]
            fn tally(#[read] cell: &Cell, #[read] serial: &Serial, mut total: ResMut<u64>) {
                *total += cell.bits(serial);
            }

            fn obey(commands: &mut Commands<Battle>, army: &[Entity], (unit, order): (usize, Order)) {
                match order {
                    Order::Go(x, y) => commands.insert(army[unit], Goal { x, y }),
                    Order::Halt => commands.remove::<Goal>(army[unit]),
                    Order::Attack(other) => commands.insert(army[unit], Target(army[other])),
                    Order::Cease => commands.remove::<Target>(army[unit]),
                    Order::Ignite(ticks) => commands.insert(army[unit], Burning(ticks)),
                }
            }

            #[system]
            fn begin(army: Res<Army>, mut commands: Commands<Battle>) {
                first_orders(army.0.len()).for_each(|order| obey(&mut commands, &army.0, order));
            }

            #[system]
            fn command(army: Res<Army>, mut tick: Local<u64>, mut commands: Commands<Battle>) {
                orders(*tick, army.0.len()).for_each(|order| obey(&mut commands, &army.0, order));
                *tick += 1;
            }

            schedule! {
                Start { stage start { begin } }
                Tick {
                    $($fused)*
                    stage update in order {
                        steer, lift, drag, advance, confine, rest, recharge, cool, locate, burn, expire, fire, tally, command
                    }
                }
            }

            world! {
                pub struct Battle {
                    components: [Position, Velocity, Serial, Health, Energy, Cooldown, Cell, Flying, Shield, Goal, Target, Burning, Shot],
                    resources: [Step, Army, u64],
                    schedules: [Start, Tick],
                }
            }

            pub fn setup(units: usize, threads: bool) -> Battle {
                let (mut world, army) = crate::ours::spawned::<Battle, _>(units, unit);
                for (i, &id) in army.iter().enumerate() {
                    world.insert_batch(flies(i).then_some((id, Flying))).unwrap();
                    world.insert_batch(is_shielded(i).then_some((id, Shield(0.0)))).unwrap();
                }
                world.resource_mut::<Army>().0 = army;
                world.run::<Start>();
                (0..WARM_TICKS).for_each(|_| tick(&mut world));
                world.set_parallel(threads);
                world
            }

            pub fn tick(world: &mut Battle) {
                world.run::<Tick>();
            }

            pub fn checksum(world: &mut Battle) -> u64 {
                let positions: u64 = world.query::<$lookup>().iter().map(|it| it.bits()).sum();
                let units: u64 = world.query::<(&Health, &Energy)>().iter().map(|(a, b)| bits(a.0) + bits(b.0)).sum();
                let shields: u64 = world.query::<ecs::Copied<Shield>>().iter().map(|it| bits(it.0)).sum();
                world.resource::<u64>() + positions + units + shields
            }
        }
    };
}

battle!(usual, [], [], &Position);
battle!(hinted, [#[component(split)]], [#[fused]], ecs::Copied<Position>);

pub fn cases(suite: &mut Suite) {
    for (name, units) in BATTLES {
        suite.case(name, "systems", USUAL).steady(|| usual::setup(units, false), usual::tick, usual::checksum);
        suite.case(name, "split and fused", HINTED).steady(
            || hinted::setup(units, false),
            hinted::tick,
            hinted::checksum,
        );
        let case = suite.case(name, "split and fused, two threads", HINTED | THREADS);
        case.steady_in_pool(2, || hinted::setup(units, true), hinted::tick, hinted::checksum);
    }
}
