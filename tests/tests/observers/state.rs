//! Observers beside threads, layouts, snapshots, saves and deltas.

use crate::support::pool;
use ecs::prelude::*;
use ecs::{DeltaReader, On, Persist, Removing, Rollback, Runs};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Health(u32);
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Age(u32);
#[derive(Clone, Serialize, Deserialize)]
struct Died(u32);
struct Hit(u32);

#[system(parallel)]
fn age<W: Life>(entity: Entity, #[write] age: &mut Age, mut commands: Commands<W>) {
    age.0 += 1;
    if (age.0 + entity.index()).is_multiple_of(3) {
        commands.trigger_on(entity, Hit(age.0));
    }
}

#[system]
fn wound<W: Life>(hit: On<Hit>, mut all: Query<&mut Health>, mut commands: Commands<W>) {
    let health = all.get_mut(hit.entity()).unwrap();
    health.0 = health.0.saturating_sub(hit.0);
    if health.0 == 0 {
        commands.despawn(hit.entity());
    }
}

#[system]
fn succeed<W: Life>(
    _: On<Removing<Health>>,
    mut heirs: Local<u32>,
    mut spawner: Spawner<W>,
    mut died: EventWriter<Died>,
) {
    *heirs += 1;
    died.send(Died(*heirs));
    spawner.spawn(Health(*heirs % 11 + 1));
}

#[system]
fn bear<W: Life>(
    new: On<Added<Health>>,
    mut died: EventReader<Died>,
    hurt: Query<Entity, Changed<Health>>,
    mut story: ResMut<u64>,
    mut commands: Commands<W>,
) {
    let news = died.read().map(|it| u64::from(it.0)).sum::<u64>() + hurt.count() as u64;
    *story = story.wrapping_mul(31).wrapping_add(news + u64::from(new.entity().index()));
    commands.insert(new.entity(), Age(0));
}

module! { trait Life { components: [Health, Age], resources: [u64], events: [Died], observers: [wound, succeed, bear] } }
schedule! { Tick { #[fused] stage update { age } } }
world! { struct Plain { include: [Life], schedules: [Tick] } }
world! { struct Grouped { include: [Life], groups: [(Health, Age)], schedules: [Tick] } }
world! { struct Sectored { include: [Life], sectors: [(Health, Age)], schedules: [Tick] } }

fn played<W: Life + Default + Runs<Tick>>(ticks: usize) -> W {
    let mut world = W::default();
    world.spawn_batch((0..600).map(|it| Health(it % 7 + 1)));
    (0..ticks).for_each(|_| world.run::<Tick>());
    world
}

fn goes_on_alike<W: Life + Default + Runs<Tick> + Rollback + Persist + ecs::Checksum>() {
    let (mut world, mut loaded, mut restored) = (played::<W>(5), W::default(), W::default());
    loaded.load(serde_json::to_value(world.save()).unwrap()).unwrap();
    restored.restore(&world.snapshot());
    let story = *world.resource::<u64>();
    let sums = [&mut world, &mut loaded, &mut restored].map(|world| {
        (0..5).for_each(|_| world.run::<Tick>());
        world.checksum()
    });
    assert_eq!((sums, world.len()), ([sums[0]; 3], 600));
    assert_ne!(*world.resource::<u64>(), story);
}

#[test]
fn what_observers_remember_is_saved_and_restored() {
    goes_on_alike::<Plain>();
    goes_on_alike::<Grouped>();
    goes_on_alike::<Sectored>();
}

#[test]
fn threads_change_nothing() {
    let sums = [1, 2, 4].map(|threads| pool(threads).install(|| played::<Plain>(8).checksum()));
    assert_eq!(sums, [sums[0]; 3]);
}

/// A group has its own order, and so gives the heirs other numbers. That shows from the second tick on.
#[test]
fn each_layout_keeps_the_same_population() {
    fn census<W: Life + Default + Runs<Tick>>() -> (usize, u32) {
        let world = played::<W>(1);
        (world.query::<(&Health, &Age)>().count(), world.query::<&Age>().iter().map(|it| it.0).sum())
    }
    let plain = census::<Plain>();
    assert!(plain.0 == 600 && (1..600).contains(&plain.1));
    assert_eq!([census::<Grouped>(), census::<Sectored>()], [plain; 2]);
}

#[test]
fn a_delta_runs_no_observer() {
    let (mut source, mut replica, mut reader) = (played::<Plain>(0), Plain::default(), DeltaReader::default());
    for _ in 0..4 {
        source.run::<Tick>();
        replica.apply_delta(&source.delta(&mut reader)).unwrap();
        assert_eq!((replica.len(), replica.resource::<u64>()), (600, source.resource::<u64>()));
    }
}

#[test]
fn observers_ask_for_states_and_see_what_a_transition_despawns() {
    #[derive(Debug, Default, PartialEq)]
    enum Phase {
        #[default]
        Playing,
        Over,
        Menu,
    }
    #[system]
    fn lose(_: On<Hit>, mut next: ecs::NextState<Phase>) {
        next.set(Phase::Over);
    }
    #[system]
    fn leave(_: On<Removing<Health>>, mut commands: Commands<Game>) {
        commands.queue(|world| world.set_state(Phase::Menu));
    }
    schedule! { Turn { transition Phase {} } }
    world! { struct Game { components: [Health], states: [Phase], observers: [lose, leave], schedules: [Turn] } }

    let mut game = Game::default();
    game.spawn((Health(1), ecs::DespawnOnExit(Phase::Playing)));
    game.trigger(Hit(1)).unwrap();
    for phase in [Phase::Over, Phase::Menu] {
        game.run::<Turn>();
        assert_eq!((game.resource::<Phase>(), game.len()), (&phase, 0));
    }
}
