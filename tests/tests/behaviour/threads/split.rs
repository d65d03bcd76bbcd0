//! One loop on several threads: parallel systems, `par_for_each` and `par_reduce`.

use super::{Room, eventually, thread_name};
use crate::support::{Log, panic_of, pool, take_log};
use ecs::prelude::*;
use std::sync::Mutex;

#[derive(Component)]
struct Value(u32);
#[derive(Component)]
struct Input(u32);
#[derive(Clone)]
struct Visited(Entity);

/// Makes each block of 64 slow.
fn dawdle(entity: Entity, room: &Room) {
    if entity.index().is_multiple_of(32) {
        room.stay(100);
    }
}

#[system(parallel)]
fn all(entity: Entity, #[write] value: &mut Value, room: Res<Room>, mut visited: EventWriter<Visited>) {
    dawdle(entity, &room);
    value.0 += 1;
    visited.send(Visited(entity));
}

#[system(parallel)]
#[filter(Changed)]
fn changed_only(entity: Entity, #[read] input: &Input, #[write] value: &mut Value, room: Res<Room>) {
    dawdle(entity, &room);
    value.0 += input.0;
}

#[system(parallel(grain = 2))]
fn all_pairs(#[read] own: &Input, #[write] mut value: Mut<Value>, others: Query<&Input>, room: Res<Room>) {
    room.stay(200);
    if own.0 % 3 != 1 {
        value.0 = others.iter().filter(|other| other.0 < own.0).count() as u32;
    }
}

#[system(parallel)]
fn explode(entity: Entity, #[write] mut value: Mut<Value>, room: Res<Room>) {
    dawdle(entity, &room);
    value.0 += 1;
    assert!(entity.index() != 700, "exploded");
}

#[system]
#[filter(Changed<Value>)]
fn observe(entity: Entity, mut log: ResMut<Log<Entity>>) {
    log.0.push(entity);
}

schedule! {
    All { stage only { all } }
    ChangedOnly { stage only { changed_only } }
    AllPairs { stage only { all_pairs } }
    Explode { stage only { explode } }
    Observe { stage only { observe } }
}

world! {
    struct Game {
        components: [Value, Input],
        resources: [Room, Log<Entity>],
        events: [#[external] Visited],
        schedules: [All, ChangedOnly, AllPairs, Explode, Observe],
    }
}

fn populated(count: u32) -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let ids = game.spawn_batch((0..count).map(|n| (Value(0), Input(n))));
    changes(&mut game);
    (game, ids)
}

fn changes(game: &mut Game) -> Vec<Entity> {
    game.run::<Observe>();
    take_log(game)
}

fn values(game: &Game) -> Vec<u32> {
    game.query::<&Value>().iter().map(|value| value.0).collect()
}

#[test]
fn a_parallel_system_visits_each_entity_once_and_sends_in_order() {
    let pool = pool(4);
    eventually(|| {
        let (mut game, ids) = populated(1000);
        pool.install(|| game.run::<All>());
        assert_eq!(values(&game), [1; 1000]);
        assert_eq!(game.drain::<Visited>().map(|event| event.0).collect::<Vec<_>>(), ids);
        assert_eq!(changes(&mut game), ids);
        assert!(game.resource::<Room>().visitors().iter().all(|name| name.starts_with("pool-")));
        game.resource::<Room>().was_shared()
    });
}

#[test]
fn a_parallel_system_splits_a_set_of_changes() {
    let pool = pool(4);
    eventually(|| {
        let (mut game, ids) = populated(1000);
        game.query_mut::<&mut Input>().for_each(|input| input.0 = 0);
        pool.install(|| game.run::<ChangedOnly>());
        changes(&mut game);
        game.resource::<Room>().was_shared();

        let touched: Vec<_> = ids.into_iter().step_by(8).collect();
        touched.iter().for_each(|&id| game.set(id, Input(5)).unwrap());
        pool.install(|| (0..2).for_each(|_| game.run::<ChangedOnly>()));
        assert_eq!(values(&game), [5, 0, 0, 0, 0, 0, 0, 0].repeat(125));
        assert_eq!(changes(&mut game), touched);
        game.resource::<Room>().was_shared()
    });
}

#[test]
fn a_grain_splits_a_single_block_and_loses_no_change() {
    let pool = pool(4);
    eventually(|| {
        let (mut game, mut ids) = populated(41);
        pool.install(|| game.run::<AllPairs>());
        assert_eq!(values(&game), (0..41).map(|n| if n % 3 == 1 { 0 } else { n }).collect::<Vec<_>>());
        ids.retain(|id| id.index() % 3 != 1);
        assert_eq!(changes(&mut game), ids);
        game.resource::<Room>().was_shared()
    });
}

#[test]
fn par_for_each_uses_the_pool_and_marks_what_it_writes() {
    let (pool, room) = (pool(2), Room::default());
    eventually(|| {
        let (mut game, ids) = populated(1000);
        pool.install(|| {
            game.query_mut::<(Entity, Mut<Value>)>().par_for_each(|(entity, mut value)| {
                dawdle(entity, &room);
                if entity.index() % 2 == 0 {
                    value.0 += 1;
                }
            });
        });
        assert_eq!(values(&game), [1, 0].repeat(500));
        assert_eq!(changes(&mut game), ids.into_iter().step_by(2).collect::<Vec<_>>());
        room.was_shared()
    });
    assert_eq!(room.visitors(), ["pool-0", "pool-1"]);
}

#[test]
fn par_reduce_sums_floats_to_the_same_bits_on_any_number_of_threads() {
    let (game, _) = populated(2000);
    let term = |n: u32| 1.0 / (n as f32 - 777.3);
    let terms: Vec<f32> = (0..2000).map(term).collect();
    let by_blocks: f32 = terms.chunks(64).map(|block| block.iter().sum::<f32>()).sum();
    assert_ne!(by_blocks, terms.iter().sum::<f32>(), "the grouping must matter for this test");
    for threads in [1, 2, 16] {
        let (pool, room) = (pool(threads), Room::default());
        let map = |(entity, input): (Entity, &Input)| {
            dawdle(entity, &room);
            term(input.0)
        };
        eventually(|| {
            let sum = pool.install(|| game.query::<(Entity, &Input)>().par_reduce(map, |a, b| a + b));
            assert_eq!(sum.map(f32::to_bits), Some(by_blocks.to_bits()));
            room.was_shared() == (threads > 1)
        });
    }
}

#[test]
fn a_panic_in_a_split_loop_reaches_the_caller_with_the_writes_reported() {
    let (mut game, ids) = populated(1000);
    assert_eq!(pool(4).install(|| panic_of(|| game.run::<Explode>())), "exploded");
    let written: Vec<_> = ids.into_iter().filter(|&id| game.get::<Value>(id).unwrap().0 == 1).collect();
    assert!(written.iter().any(|id| id.index() == 700));
    assert_eq!(changes(&mut game), written);
}

#[test]
fn a_panic_in_par_for_each_leaves_its_writes_reported() {
    let ((mut game, ids), room) = (populated(1000), Room::default());
    let body = |(entity, mut value): (Entity, Mut<Value>)| {
        dawdle(entity, &room);
        value.0 += 1;
        assert!(entity.index() != 700, "exploded");
    };
    let message = pool(4).install(|| panic_of(|| game.query_mut::<(Entity, Mut<Value>)>().par_for_each(body)));
    assert_eq!(message, "exploded");
    let written: Vec<_> = ids.into_iter().filter(|&id| game.get::<Value>(id).unwrap().0 == 1).collect();
    assert!(written.iter().any(|id| id.index() == 700));
    assert_eq!(changes(&mut game), written);
}

#[test]
fn a_split_loop_keeps_to_its_range_and_its_order() {
    let ((game, ids), room, pool) = (populated(2000), Room::default(), pool(3));
    let list = |entity| {
        dawdle(entity, &room);
        vec![entity]
    };
    for (start, end) in [(0, 2000), (700, 1501), (1990, 5000), (3000, 4000), (900, 100)] {
        let listed =
            pool.install(|| game.query::<Entity>().within(start..end).par_reduce(list, |a, b| [a, b].concat()));
        let expected = ids.iter().copied().filter(|id| (start..end).contains(&id.index()));
        assert_eq!(listed.unwrap_or_default(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_cheap_loop_stays_on_the_calling_thread() {
    let (game, _) = populated(3);
    let threads = Mutex::new(Vec::new());
    game.query::<&Value>().par_for_each(|_| threads.lock().unwrap().push(thread_name()));
    assert_eq!(threads.into_inner().unwrap(), vec![thread_name(); 3]);
}

#[test]
fn set_parallel_keeps_a_slow_loop_on_the_calling_thread() {
    let (mut game, _) = populated(1000);
    game.set_parallel(false);
    pool(4).install(|| {
        game.run::<All>();
        assert_eq!(game.resource::<Room>().visitors(), [thread_name()]);
    });
}
