//! `SharedWorld` and `CommandSender`.

use ecs::prelude::*;
use ecs::{CommandSender, Error, SharedWorld};
use std::sync::{Arc, Barrier};
use std::thread;

#[derive(Component, Clone)]
struct Left(u32);
#[derive(Component, Clone)]
struct Right(u32);
#[derive(Component, Clone)]
struct Asset(#[expect(dead_code, reason = "only its count is read")] Arc<()>);
#[derive(Default, Clone)]
struct Counts(Vec<usize>);
#[derive(Default, Clone)]
struct Loader(Option<CommandSender<Game>>);

#[system]
fn count(query: Query<&Left>, mut counts: ResMut<Counts>) {
    counts.0.push(query.count());
}

#[system]
fn load(loader: Res<Loader>) {
    if let Some(sender) = &loader.0 {
        thread::scope(|scope| _ = scope.spawn(|| sender.send(|commands| commands.spawn(Left(0))).unwrap()));
    }
}

#[system]
fn advance(#[write] left: &mut Left, #[write] right: &mut Right) {
    left.0 += 1;
    right.0 += 1;
}

schedule! {
    Tick {
        stage first { load -> count }
        stage second { count, advance -> count }
    }
}
world! {
    #[derive(Clone)]
    struct Game { components: [Left, Right, Asset], resources: [Counts, Loader], schedules: [Tick] }
}

const ROUNDS: u32 = if cfg!(miri) { 5 } else { 200 };

#[test]
fn sent_commands_wait_for_the_next_stage_boundary() {
    let mut game = Game::default();
    let sender = game.command_sender();
    sender.send(|commands| commands.spawn(Left(0))).unwrap();
    assert!(game.is_empty());
    game.resource_mut::<Loader>().0 = Some(sender);
    game.run::<Tick>();
    assert_eq!(game.resource::<Counts>().0, [1, 2]);
}

#[test]
fn batches_from_many_threads_arrive_whole_and_once() {
    let mut game = Game::default();
    let sender = game.command_sender();
    thread::scope(|scope| {
        for thread in 0..3 {
            let sender = sender.clone();
            scope.spawn(move || {
                for round in 0..ROUNDS {
                    let batch = (thread * ROUNDS + round) * 2;
                    sender.send(|commands| (batch..batch + 2).for_each(|n| commands.spawn(Left(n)))).unwrap();
                }
            });
        }
        (0..ROUNDS).for_each(|_| game.run::<Tick>());
    });
    game.run::<Tick>();
    assert!(game.resource::<Counts>().0.iter().all(|count| count % 2 == 0));
    let mut numbers: Vec<u32> = game.query::<&Left>().iter().map(|left| left.0).collect();
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..6 * ROUNDS));
}

#[test]
fn an_insert_after_a_despawn_is_skipped_and_listed() {
    let mut game = Game::default();
    let (entity, sender) = (game.spawn(()), game.command_sender());
    let queue = |commands: &mut Commands<Game>| {
        commands.insert(entity, Left(1));
        commands.despawn(entity);
        commands.insert(entity, Right(1));
    };
    sender.send(queue).unwrap();
    game.run::<Tick>();
    let [skipped] = game.skipped_commands() else { panic!("{:?}", game.skipped_commands()) };
    assert_eq!((skipped.system, skipped.command), ("CommandSender", "insert"));
    assert!(matches!(skipped.error, Error::Dead { entity: dead, .. } if dead == entity));
    assert!(game.is_empty());
}

#[test]
fn dropping_the_world_drops_its_queue_and_fails_its_senders() {
    let (mut game, asset) = (Game::default(), Arc::new(()));
    let sender = game.command_sender();
    sender.send(|commands| commands.spawn(Asset(asset.clone()))).unwrap();
    drop(game);
    assert_eq!(Arc::strong_count(&asset), 1);
    assert_eq!(sender.send(|_| unreachable!()), Err(Error::WorldDropped));
}

#[test]
fn a_sender_reaches_its_own_world_after_a_restore_and_never_a_clone() {
    let mut game = Game::default();
    let (snapshot, sender) = (game.snapshot(), game.command_sender());
    sender.send(|commands| commands.spawn(Left(0))).unwrap();
    let mut clone = game.clone();
    game.restore(&snapshot);
    clone.run::<Tick>();
    game.run::<Tick>();
    assert_eq!((game.len(), clone.len()), (1, 0));
}

#[test]
fn readers_hold_a_shared_world_at_the_same_time() {
    let shared = SharedWorld::new(Game::default());
    let entity = shared.write().spawn(Left(4));
    let all_inside = Barrier::new(3);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let game = shared.read();
                all_inside.wait();
                assert_eq!(game.get::<Left>(entity).unwrap().0, 4);
            });
        }
    });
}

#[test]
fn a_reader_never_sees_half_a_tick() {
    let shared = SharedWorld::new(Game::default());
    shared.write().spawn_batch((0..70).map(|_| (Left(0), Right(0))));
    let writer = shared.clone();
    let writer = thread::spawn(move || (0..ROUNDS).for_each(|_| writer.write().run::<Tick>()));
    for _ in 0..ROUNDS {
        let game = shared.read();
        let tick = game.current_tick() as u32;
        assert!(game.query::<(&Left, &Right)>().iter().all(|(left, right)| (left.0, right.0) == (tick, tick)));
    }
    writer.join().unwrap();
    assert_eq!(shared.into_inner().unwrap().current_tick(), u64::from(ROUNDS));
}

#[test]
fn a_writer_that_panics_leaves_the_world_usable() {
    let shared = SharedWorld::new(Game::default());
    let writer = shared.clone();
    let outcome = thread::spawn(move || {
        let mut game = writer.write();
        game.spawn(Left(1));
        panic!("the loader failed");
    });
    assert!(outcome.join().is_err());
    assert_eq!(shared.read().len(), 1);
    assert!(shared.clone().into_inner().is_none());
}
