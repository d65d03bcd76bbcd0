//! A steady tick allocates nothing.

use counted_heap::{Counting, account};
use ecs::prelude::*;

#[global_allocator]
static HEAP: Counting = Counting;

#[derive(Component)]
struct Position(u32);
#[derive(Component, Clone, PartialEq)]
#[component(compare)]
struct Health(u32);
#[derive(Component)]
struct Spark(u32);
#[derive(Clone)]
struct Faded;
#[derive(Default)]
struct Seen(usize);

#[system(parallel)]
fn drift(#[write] position: &mut Position) {
    position.0 += 1;
}

#[system]
fn emit(mut commands: Commands<Game>, mut spawner: Spawner<Game>) {
    for _ in 0..20 {
        commands.spawn(Spark(3));
        spawner.spawn(Spark(5));
    }
}

#[system]
fn fade(entity: Entity, #[write] spark: &mut Spark, mut commands: Commands<Game>, mut faded: EventWriter<Faded>) {
    spark.0 -= 1;
    if spark.0 == 0 {
        commands.despawn(entity);
        faded.send(Faded);
    }
}

#[system]
fn watch(
    moved: Query<Entity, Changed<Position>>,
    hurt: Query<Entity, Changed<Health>>,
    mut removed: Removed<Spark>,
    mut faded: EventReader<Faded>,
    mut seen: ResMut<Seen>,
) {
    seen.0 = moved.count() + hurt.count() + removed.read().count() + faded.read().count();
}

#[system]
fn wear(#[read] position: &Position, #[write] health: &mut Health) {
    health.0 += position.0;
}

schedule! {
    Tick { stage update { drift, emit, fade } stage observe { watch if every::<2> } }
    March { #[fused] stage update { drift -> wear } }
}
world! {
    struct Game {
        components: [Position, Health, Spark],
        resources: [Seen],
        events: [#[external] Faded],
        schedules: [Tick, March],
    }
}

/// The allocations of this thread in 100 ticks.
fn allocations(game: &mut Game, ids: &[Entity]) -> usize {
    let before = account().allocations;
    for tick in 0..100 {
        game.get_mut::<Health>(ids[tick * 3]).unwrap().0 += 1;
        game.run::<Tick>();
        game.drain::<Faded>().for_each(drop);
    }
    account().allocations - before
}

#[test]
fn a_steady_tick_on_the_calling_thread_allocates_nothing() {
    let mut game = Game::default();
    game.set_parallel(false);
    let ids = game.spawn_batch((0..300).map(|n| (Position(n), Health(n))));
    assert!(allocations(&mut game, &ids) > 0, "the first ticks make room");
    assert_eq!(allocations(&mut game, &ids), 0);
    assert_eq!(game.resource::<Seen>().0, 300 + 2 + 80 + 80);
}

/// The world is large enough for the run to fetch ahead, and one column ends before the other.
#[test]
fn a_fused_run_of_a_large_world_allocates_nothing() {
    let mut game = Game::default();
    game.set_parallel(false);
    game.spawn_batch((0..36_000).map(|n| (Position(n), Health(0))));
    game.spawn_batch((0..5_000).map(Position));
    game.run::<March>();
    let before = account().allocations;
    game.run::<March>();
    assert_eq!(account().allocations, before);
    assert!(game.query::<&Health>().iter().map(|health| health.0).eq((0..36_000).map(|n| 2 * n + 3)));
}
