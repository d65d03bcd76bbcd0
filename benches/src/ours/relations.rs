//! Predator and prey.

use super::{run, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::components::animals;
use crate::workload::relations::*;
use ecs::prelude::*;

animals!([#[derive(Component)]]);

#[derive(Relation)]
#[relation(one_target)]
struct Hunting;

/// The prey in each slot.
#[derive(Default)]
struct Slots(Vec<Entity>);

#[system]
fn count_tick(mut tally: ResMut<Tally>) {
    tally.tick += 1;
}

#[system]
fn wander(#[write] place: &mut Place, #[read] heading: &Heading) {
    walk(&mut place.0, heading.0);
}

#[system]
#[filter(Without<Outgoing<Hunting>>)]
fn pick(
    entity: Entity,
    #[read] predator: &Predator,
    slots: Res<Slots>,
    tally: Res<Tally>,
    mut commands: Commands<Field>,
) {
    commands.relate(entity, slots.0[choose(predator.serial, tally.tick)], Hunting);
}

#[system]
fn chase(#[edge] _edge: &Hunting, #[read] place: &Place, #[write] heading: &mut Heading, #[target] target: &Place) {
    heading.0 = steer(place.0, target.0);
}

#[system]
fn count_hunters(entity: Entity, #[write] hunters: &mut Hunters, hunting: Relations<Hunting>) {
    hunters.0 = hunting.sources(entity).len() as u32;
}

/// Of several hunters that reach one prey, the first gives its slot away.
#[system]
fn catch(
    #[edge] _edge: &Hunting,
    #[read] place: &Place,
    #[target] entity: Entity,
    #[target] target: &Place,
    slot_of: Query<&Prey>,
    mut slots: ResMut<Slots>,
    mut tally: ResMut<Tally>,
    mut commands: Commands<Field>,
    mut spawner: Spawner<Field>,
) {
    if reaches(place.0, target.0)
        && let Some(&Prey { slot }) = slot_of.get(entity)
        && slots.0[slot as usize] == entity
    {
        commands.despawn(entity);
        tally.caught += 1;
        slots.0[slot as usize] = spawner.spawn(prey(slot, tally.tick));
    }
}

#[system]
fn count_dropped(mut removed: RemovedEdges<Hunting>, mut tally: ResMut<Tally>) {
    tally.dropped += removed.read().count() as u64;
}

schedule! {
    Tick {
        stage choose { count_tick -> wander -> pick }
        stage hunt { chase -> count_hunters -> catch }
        stage count { count_dropped }
    }
}

module! { trait Animals { components: [Place, Heading, Predator, Prey, Hunters], relations: [Hunting] } }

world! { struct Field { include: [Animals], resources: [Slots, Tally], schedules: [Tick] } }
world! { struct Stars { include: [Animals] } }

fn hunt() -> Field {
    let (mut world, _) = spawned::<Field, _>(PREDATORS as usize, |serial| predator(serial as u32));
    let slots = world.spawn_batch((0..PREY).map(|slot| prey(slot, 0)));
    world.resource_mut::<Slots>().0 = slots;
    (0..WARM_TICKS).for_each(|_| world.run::<Tick>());
    world
}

fn checksum(world: &mut Field) -> u64 {
    let (predators, prey) = (world.query::<(&Predator, &Place)>(), world.query::<(&Prey, &Place, &Hunters)>());
    world.resource::<Tally>().checksum(
        predators.iter().map(|(predator, place)| (predator.serial, place.0)),
        prey.iter().map(|(prey, place, hunters)| (prey.slot, place.0, hunters.0)),
    )
}

/// A world with this many edges, and the targets to despawn.
fn stars(edges: u32) -> (Stars, Vec<Entity>) {
    let mut world = Stars::default();
    let star = |serial| {
        let target = world.spawn(Hunters(serial));
        for source in world.spawn_batch((0..DEGREE).map(|_| Predator { serial })) {
            world.relate(source, target, Hunting).unwrap();
        }
        target
    };
    let mut targets: Vec<_> = (0..edges / DEGREE).map(star).collect();
    let spare = world.spawn(Predator { serial: 0 });
    world.despawn(spare).unwrap();
    (world, targets.split_off(targets.len() - DESPAWNED_TARGETS))
}

pub fn cases(suite: &mut Suite) {
    suite.case(HUNT, "relations", USUAL).steady(hunt, run::<_, Tick>, checksum);
    for (name, edges) in DESPAWN_TARGETS {
        suite.case(name, "relations", USUAL).fresh(
            || stars(edges),
            |(world, targets)| targets.iter().for_each(|&target| world.despawn(target).unwrap()),
            |(world, _)| world.relations::<Hunting>().len() as u64,
        );
    }
}
