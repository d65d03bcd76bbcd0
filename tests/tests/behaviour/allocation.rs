//! A steady tick allocates nothing.

use ecs::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Per thread, so that the tests which run beside these do not count.
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator. The provided `realloc` goes through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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

schedule! { Tick { stage update { drift, emit, fade } stage observe { watch if every::<2> } } }
world! {
    struct Game {
        components: [Position, Health, Spark],
        resources: [Seen],
        events: [#[external] Faded],
        schedules: [Tick],
    }
}

/// The allocations of this thread in 100 ticks.
fn allocations(game: &mut Game, ids: &[Entity]) -> u64 {
    let before = ALLOCATIONS.get();
    for tick in 0..100 {
        game.get_mut::<Health>(ids[tick * 3]).unwrap().0 += 1;
        game.run::<Tick>();
        game.drain::<Faded>().for_each(drop);
    }
    ALLOCATIONS.get() - before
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
