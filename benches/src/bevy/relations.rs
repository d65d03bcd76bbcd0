//! Predator and prey, on Bevy's own relationships.

use super::{frame, single_threaded};
use crate::harness::{Suite, USUAL};
use crate::workload::components::animals;
use crate::workload::relations::*;
use bevy_ecs::prelude::*;
use smallvec::SmallVec;

animals!([#[derive(Component)]]);

#[derive(Component)]
#[relationship(relationship_target = HuntedBy)]
struct Hunting(Entity);

/// Inline storage spares most prey an allocation.
#[derive(Component)]
#[relationship_target(relationship = Hunting)]
struct HuntedBy(SmallVec<[Entity; 2]>);

#[derive(Resource)]
struct Field {
    slots: Vec<Entity>,
    tally: Tally,
}

fn wander(mut animals: Query<(&mut Place, &Heading)>, mut field: ResMut<Field>) {
    field.tally.tick += 1;
    animals.iter_mut().for_each(|(mut place, heading)| walk(&mut place.0, heading.0));
}

fn pick(idle: Query<(Entity, &Predator), Without<Hunting>>, field: Res<Field>, mut commands: Commands) {
    idle.iter().for_each(|(entity, predator)| {
        commands.entity(entity).insert(Hunting(field.slots[choose(predator.serial, field.tally.tick)]));
    });
}

fn chase(mut hunters: Query<(&Place, &mut Heading, &Hunting)>, places: Query<&Place>) {
    hunters.iter_mut().for_each(|(place, mut heading, target)| {
        heading.0 = steer(place.0, places.get(target.0).unwrap().0);
    });
}

fn count_hunters(mut prey: Query<(&mut Hunters, Option<&HuntedBy>)>) {
    prey.iter_mut().for_each(|(mut hunters, edges)| hunters.0 = edges.map_or(0, |edges| edges.len() as u32));
}

fn catch(
    hunted: Query<(Entity, &Prey, &Place, &HuntedBy)>,
    places: Query<&Place>,
    mut field: ResMut<Field>,
    mut commands: Commands,
) {
    hunted.iter().for_each(|(entity, &Prey { slot }, place, hunters)| {
        if hunters.iter().any(|hunter| reaches(places.get(hunter).unwrap().0, place.0)) {
            commands.entity(entity).despawn();
            field.tally.caught += 1;
            field.slots[slot as usize] = commands.spawn(prey(slot, field.tally.tick)).id();
        }
    });
}

/// [`catch`] from the hunters' side. Of several that reach one prey, the first gives its slot away.
fn catch_by_hunter(
    hunters: Query<(&Place, &Hunting)>,
    places: Query<&Place>,
    slot_of: Query<&Prey>,
    mut field: ResMut<Field>,
    mut commands: Commands,
) {
    hunters.iter().for_each(|(place, &Hunting(entity))| {
        if reaches(place.0, places.get(entity).unwrap().0)
            && let Ok(&Prey { slot }) = slot_of.get(entity)
            && field.slots[slot as usize] == entity
        {
            commands.entity(entity).despawn();
            field.tally.caught += 1;
            field.slots[slot as usize] = commands.spawn(prey(slot, field.tally.tick)).id();
        }
    });
}

fn count_dropped(mut removed: RemovedComponents<Hunting>, mut field: ResMut<Field>) {
    field.tally.dropped += removed.read().count() as u64;
}

fn hunt(by_hunter: bool) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), single_threaded());
    world.spawn_batch((0..PREDATORS).map(predator));
    let slots = world.spawn_batch((0..PREY).map(|slot| prey(slot, 0))).collect();
    world.insert_resource(Field { slots, tally: Tally::default() });
    match by_hunter {
        false => schedule.add_systems((wander, pick, chase, count_hunters, catch, count_dropped).chain()),
        true => schedule.add_systems((wander, pick, chase, count_hunters, catch_by_hunter, count_dropped).chain()),
    };
    let mut state = (world, schedule);
    (0..WARM_TICKS).for_each(|_| frame(&mut state));
    state
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let (mut predators, mut prey) = (world.query::<(&Predator, &Place)>(), world.query::<(&Prey, &Place, &Hunters)>());
    world.resource::<Field>().tally.checksum(
        predators.iter(world).map(|(predator, place)| (predator.serial, place.0)),
        prey.iter(world).map(|(prey, place, hunters)| (prey.slot, place.0, hunters.0)),
    )
}

/// A world with this many edges, and the targets to despawn.
fn stars(edges: u32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let star = |serial| {
        let target = world.spawn(Hunters(serial)).id();
        (0..DEGREE).for_each(|_| _ = world.spawn((Predator { serial }, Hunting(target))));
        target
    };
    let mut targets: Vec<_> = (0..edges / DEGREE).map(star).collect();
    let spare = world.spawn(Predator { serial: 0 }).id();
    assert!(world.despawn(spare));
    (world, targets.split_off(targets.len() - DESPAWNED_TARGETS))
}

pub fn cases(suite: &mut Suite) {
    for (variant, by_hunter) in [("by prey", false), ("by hunter", true)] {
        suite.case(HUNT, variant, USUAL).steady(|| hunt(by_hunter), frame, checksum);
    }
    for (name, edges) in DESPAWN_TARGETS {
        suite.case(name, "relationships", USUAL).fresh(
            || stars(edges),
            |(world, targets)| targets.iter().for_each(|&target| assert!(world.despawn(target))),
            |(world, _)| world.query::<&Hunting>().iter(world).count() as u64,
        );
    }
}
