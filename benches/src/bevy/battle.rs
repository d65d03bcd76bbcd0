//! The battle, with a `for_each` in each system.

use super::{frame, single_threaded, spawned};
use crate::harness::{FOR_EACH, Suite, USUAL};
use crate::workload::{DT, battle::*};
use bevy_ecs::prelude::*;

rules!([#[derive(Component)]] [] Entity);

#[derive(Resource)]
pub struct Step(pub f32);

#[derive(Resource)]
struct Army(Vec<Entity>);

#[derive(Resource, Default)]
struct Total(u64);

pub fn steer(mut query: Query<(&mut Velocity, &Position, &Goal)>) {
    query.iter_mut().for_each(|(mut velocity, position, goal)| velocity.steer(position, goal));
}

fn lift(mut query: Query<(&mut Velocity, &Position), With<Flying>>) {
    query.iter_mut().for_each(|(mut velocity, position)| velocity.lift(position));
}

pub fn drag(mut query: Query<&mut Velocity>) {
    query.iter_mut().for_each(|mut velocity| velocity.drag());
}

pub fn advance<F: bevy_ecs::query::QueryFilter>(mut query: Query<(&mut Position, &Velocity), F>, step: Res<Step>) {
    let step = step.0;
    query.iter_mut().for_each(|(mut position, velocity)| position.advance(velocity, step));
}

pub fn confine(mut query: Query<&mut Position>) {
    query.iter_mut().for_each(|mut position| position.confine());
}

pub fn rest(mut query: Query<(&mut Energy, &Velocity)>) {
    query.iter_mut().for_each(|(mut energy, velocity)| energy.rest(velocity));
}

fn recharge(mut query: Query<(&mut Shield, &Energy)>) {
    query.iter_mut().for_each(|(mut shield, energy)| shield.recharge(energy));
}

pub fn cool(mut query: Query<&mut Cooldown>) {
    query.iter_mut().for_each(|mut cooldown| cooldown.cool());
}

fn locate(mut query: Query<(&mut Cell, &Position)>) {
    query.iter_mut().for_each(|(mut cell, position)| _ = cell.set_if_neq(position.cell()));
}

fn burn(mut query: Query<(Entity, &mut Burning, &mut Health)>, mut commands: Commands) {
    query.iter_mut().for_each(|(entity, mut burning, mut health)| {
        if burning.burn(&mut health) {
            commands.entity(entity).remove::<Burning>();
        }
    });
}

fn expire(mut query: Query<(Entity, &mut Shot)>, mut commands: Commands) {
    query.iter_mut().for_each(|(entity, mut shot)| {
        if shot.age() {
            commands.entity(entity).despawn();
        }
    });
}

fn fire(mut query: Query<(&Target, &mut Cooldown, &Position)>, places: Query<&Position>, mut commands: Commands) {
    query.iter_mut().for_each(|(target, mut cooldown, position)| {
        if cooldown.fires()
            && let Ok(at) = places.get(target.0)
        {
            commands.spawn(shot(*position, *at));
        }
    });
}

fn tally(query: Query<(&Cell, &Serial), Changed<Cell>>, mut total: ResMut<Total>) {
    total.0 += query.iter().map(|(cell, serial)| cell.bits(serial)).sum::<u64>();
}

fn obey(commands: &mut Commands, army: &[Entity], (unit, order): (usize, Order)) {
    let mut unit = commands.entity(army[unit]);
    match order {
        Order::Go(x, y) => unit.insert(Goal { x, y }),
        Order::Halt => unit.remove::<Goal>(),
        Order::Attack(other) => unit.insert(Target(army[other])),
        Order::Cease => unit.remove::<Target>(),
        Order::Ignite(ticks) => unit.insert(Burning(ticks)),
    };
}

fn command(army: Res<Army>, mut tick: Local<u64>, mut commands: Commands) {
    orders(*tick, army.0.len()).for_each(|order| obey(&mut commands, &army.0, order));
    *tick += 1;
}

fn setup(units: usize) -> (World, Schedule) {
    let ((mut world, army), mut schedule) = (spawned(units, unit), single_threaded());
    for (i, &id) in army.iter().enumerate() {
        if flies(i) {
            world.entity_mut(id).insert(Flying);
        }
        if is_shielded(i) {
            world.entity_mut(id).insert(Shield(0.0));
        }
    }
    first_orders(units).for_each(|order| obey(&mut world.commands(), &army, order));
    world.flush();
    world.insert_resource(Army(army));
    world.insert_resource(Step(DT));
    world.init_resource::<Total>();
    let systems =
        (steer, lift, drag, advance::<()>, confine, rest, recharge, cool, locate, burn, expire, fire, tally, command);
    schedule.add_systems(systems.chain_ignore_deferred());
    let mut state = (world, schedule);
    (0..WARM_TICKS).for_each(|_| frame(&mut state));
    state
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let positions: u64 = world.query::<&Position>().iter(world).map(Position::bits).sum();
    let units: u64 = world.query::<(&Health, &Energy)>().iter(world).map(|(a, b)| bits(a.0) + bits(b.0)).sum();
    let shields: u64 = world.query::<&Shield>().iter(world).map(|it| bits(it.0)).sum();
    world.resource::<Total>().0 + positions + units + shields
}

pub fn cases(suite: &mut Suite) {
    for (name, units) in BATTLES {
        suite.case(name, "systems", USUAL | FOR_EACH).steady(|| setup(units), frame, checksum);
    }
}
