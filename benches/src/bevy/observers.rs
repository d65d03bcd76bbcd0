//! Observers. A plain `Event` that carries its entity spares the lookup of that entity's own observers.

use super::{Health, Mana, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::observers::*;
use bevy_ecs::prelude::*;

#[derive(EntityEvent)]
struct EntityHit(#[event_target] Entity, i32);
#[derive(Event)]
struct Hit(Entity, i32);
#[derive(Event)]
struct Shot(Entity, i32);

fn add(mut all: Query<&mut Health>, entity: Entity, amount: i32) {
    if let Ok(mut health) = all.get_mut(entity) {
        health.hp = health.hp.wrapping_add(amount);
    }
}

type State = (World, Vec<Entity>);

fn setup() -> State {
    let (mut world, ids) = spawned(TARGETS, |i| Health { hp: i as i32 });
    world.add_observer(|hit: On<EntityHit>, all: Query<&mut Health>| add(all, hit.0, hit.1));
    world.add_observer(|hit: On<Hit>, all: Query<&mut Health>| add(all, hit.0, hit.1));
    world.add_observer(|shot: On<Shot>, mut commands: Commands| commands.trigger(Hit(shot.0, shot.1)));
    world.add_observer(|new: On<Add<Mana>>, all: Query<&mut Health>| add(all, new.entity, 3));
    world.add_observer(|old: On<Remove<Mana>>, all: Query<&mut Health>| add(all, old.entity, 5));
    (world, ids)
}

/// One flush at the end is the quickest way to apply the observers' commands.
fn trigger_all<E: for<'a> Event<Trigger<'a>: Default>>((world, ids): &mut State, event: impl Fn(Entity, i32) -> E) {
    ids.iter().enumerate().for_each(|(i, &id)| world.trigger(event(id, damage(i))));
    world.flush();
}

fn add_remove((world, ids): &mut State) {
    ids.iter().for_each(|&id| _ = world.entity_mut(id).insert(Mana::default()));
    ids.iter().for_each(|&id| _ = world.entity_mut(id).remove::<Mana>());
    world.clear_trackers();
}

pub fn cases(suite: &mut Suite) {
    let checksum = |(world, _): &mut State| world.query::<&Health>().iter(world).map(|it| health_bits(it.hp)).sum();
    suite.case(TRIGGER, "`Event`", USUAL).steady(setup, |state| trigger_all(state, Hit), checksum);
    suite.case(TRIGGER, "`EntityEvent`", USUAL).steady(setup, |state| trigger_all(state, EntityHit), checksum);
    suite.case(TRIGGER_CHAIN, "`Event`", USUAL).steady(setup, |state| trigger_all(state, Shot), checksum);
    suite.case(OBSERVED_ADD_REMOVE, "observer", USUAL).steady(setup, add_remove, checksum);
}
