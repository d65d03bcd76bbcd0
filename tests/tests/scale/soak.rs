//! A million ticks of churn, in which memory must stay flat.

use crate::heap;
use ecs::prelude::*;
use std::collections::VecDeque;

#[derive(Component)]
struct Body(u64);
#[derive(Component)]
struct Speed(u64);
#[derive(Component)]
struct Name(String);
#[derive(Component, Clone, PartialEq)]
#[component(compare, versioned)]
struct Mood(u64);
#[derive(Relation)]
struct Follows;
struct Born;

const POPULATION: usize = 8;

#[derive(Default)]
struct Tally {
    born: u64,
    added: u64,
    died: u64,
    unfollowed: u64,
}

/// Spawns one entity a tick, and despawns the oldest.
#[system]
fn churn(
    mut living: Local<VecDeque<Entity>>,
    mut spawner: Spawner<Farm>,
    mut commands: Commands<Farm>,
    mut births: EventWriter<Born>,
) {
    let entity = spawner.spawn((Body(0), Speed(1), Name("calf".into()), Mood(0)));
    births.send(Born);
    if let Some(&elder) = living.back() {
        commands.relate(entity, elder, Follows);
    }
    living.push_back(entity);
    if living.len() > POPULATION {
        commands.despawn(living.pop_front().unwrap());
    }
}

#[system]
fn grow(#[write] body: &mut Body, #[read] speed: &Speed) {
    body.0 += speed.0;
}

#[system]
#[filter(Changed)]
fn sulk(#[read] body: &Body, #[write] mood: &mut Mood) {
    mood.0 = body.0 / 4;
}

#[system]
fn count_added(query: Query<Entity, (Added<Mood>, Changed<Mood>)>, mut tally: ResMut<Tally>) {
    tally.added += query.count() as u64;
}

#[system]
fn read_streams(
    mut births: EventReader<Born>,
    mut deaths: Removed<Name>,
    mut edges: RemovedEdges<Follows>,
    mut tally: ResMut<Tally>,
) {
    tally.born += births.read().count() as u64;
    tally.died += deaths.read().filter(|(_, name)| name.is_some_and(|name| name.0 == "calf")).count() as u64;
    tally.unfollowed += edges.read().count() as u64;
}

schedule! {
    Tick {
        stage breed { churn }
        stage tend in order { (grow -> sulk -> count_added) if every::<5>, read_streams if every::<100> }
    }
}

world! {
    struct Farm {
        components: [Body, Speed, Name, Mood],
        resources: [Tally],
        events: [Born],
        relations: [Follows],
        groups: [(Body, Speed)],
        sectors: [(Name,)],
        schedules: [Tick],
    }
}

fn soak(ticks: u64) {
    let mut farm = Farm::default();
    // The accounts are of this thread alone.
    farm.set_parallel(false);
    let mut run_1000 = || {
        (0..1000).for_each(|_| farm.run::<Tick>());
        (heap::account().held, farm.memory().bytes)
    };
    run_1000();
    let settled = run_1000();
    let allocations = heap::account().allocations;
    for thousand in 2..ticks / 1000 {
        assert_eq!(run_1000(), settled, "after {thousand} thousand ticks");
    }
    let allocations = (heap::account().allocations - allocations) as u64;
    assert!(allocations < ticks + ticks / 10, "{allocations} allocations, though only the names need one");

    let tally = farm.resource::<Tally>();
    let gone = ticks - POPULATION as u64;
    assert_eq!([tally.born, tally.added, tally.died, tally.unfollowed], [ticks, ticks, gone, gone]);
    assert_eq!((farm.len(), farm.relations::<Follows>().len()), (POPULATION, POPULATION - 1));
}

#[test]
fn memory_is_flat_over_a_million_ticks_of_churn() {
    soak(1_000_000);
}
