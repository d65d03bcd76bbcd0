//! Observers.

use super::{Health, Mana, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::observers::*;
use ecs::prelude::*;
use ecs::{On, Removing};

struct Hit(i32);
struct Shot(i32);

fn add(mut all: Query<&mut Health>, entity: Entity, amount: i32) {
    if let Some(health) = all.get_mut(entity) {
        health.hp = health.hp.wrapping_add(amount);
    }
}

#[system]
fn wound(hit: On<Hit>, all: Query<&mut Health>) {
    add(all, hit.entity(), hit.0);
}

#[system]
fn aim(shot: On<Shot>, mut commands: Commands<Arena>) {
    commands.trigger_on(shot.entity(), Hit(shot.0));
}

#[system]
fn charge(new: On<Added<Mana>>, all: Query<&mut Health>) {
    add(all, new.entity(), 3);
}

#[system]
fn drain(old: On<Removing<Mana>>, all: Query<&mut Health>) {
    add(all, old.entity(), 5);
}

world! { struct Arena { components: [Health, Mana], observers: [wound, aim, charge, drain] } }

type State = (Arena, Vec<Entity>);

fn trigger_all<E: 'static>((world, ids): &mut State, event: impl Fn(i32) -> E) {
    ids.iter().enumerate().for_each(|(i, &id)| world.trigger_on(id, event(damage(i))).unwrap());
}

fn add_remove((world, ids): &mut State) {
    ids.iter().for_each(|&id| world.insert(id, Mana::default()).unwrap());
    ids.iter().for_each(|&id| world.remove::<Mana>(id).unwrap());
}

pub fn cases(suite: &mut Suite) {
    let setup = || spawned(TARGETS, |i| Health { hp: i as i32 });
    let checksum = |(world, _): &mut State| world.query::<&Health>().iter().map(|it| health_bits(it.hp)).sum();
    suite.case(TRIGGER, "observer", USUAL).steady(setup, |state| trigger_all(state, Hit), checksum);
    suite.case(TRIGGER_CHAIN, "observer", USUAL).steady(setup, |state| trigger_all(state, Shot), checksum);
    suite.case(OBSERVED_ADD_REMOVE, "observer", USUAL).steady(setup, add_remove, checksum);
}
