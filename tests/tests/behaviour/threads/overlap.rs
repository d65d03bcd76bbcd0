//! Systems that do not conflict run at the same time.

use super::{Room, eventually, thread_name};
use crate::support::{Log, panic_of, pool, take_log};
use ecs::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::ThreadId;

#[derive(Component)]
struct Value(u32);
#[derive(Component)]
struct Odd;
#[derive(Default)]
struct Armed(bool);
/// Set by a system that runs on another thread than the one named here.
struct Strayed(ThreadId, AtomicBool);

#[system]
fn slow<const N: u8>(room: Res<Room>) {
    room.stay(1000);
}

#[system]
fn slow_writer<const N: u8>(room: Res<Room>, mut log: ResMut<Log<u8>>) {
    room.stay(300);
    log.0.push(N);
}

#[system]
#[filter(With<Odd>)]
fn odd(entity: Entity, #[write] value: &mut Value, room: Res<Room>) {
    value.0 += 1;
    if entity.index() % 64 == 63 {
        room.stay(100);
    }
}

#[system]
#[filter(Without<Odd>)]
fn even(entity: Entity, #[write] mut value: Mut<Value>, room: Res<Room>) {
    if entity.index().is_multiple_of(4) {
        value.0 += 1;
    }
    if entity.index() % 64 == 62 {
        room.stay(100);
    }
}

#[system]
#[filter(Changed<Value>)]
fn observe(entity: Entity, mut log: ResMut<Log<u32>>) {
    log.0.push(entity.index());
}

#[system]
fn explode(room: Res<Room>, armed: Res<Armed>) {
    room.stay(1000);
    assert!(!armed.0, "exploded");
}

#[system]
fn cheap<const N: u8>(strayed: Res<Strayed>) {
    strayed.1.fetch_or(std::thread::current().id() != strayed.0, SeqCst);
}

#[system]
fn present(mut threads: Ctx<Vec<String>>) {
    threads.push(thread_name());
}

#[system]
fn run_another_world<const N: u8>(room: Res<Room>) {
    let mut inner = Game::default();
    eventually(|| {
        inner.run::<Free>();
        room.stay(500);
        inner.current_tick() > 3
    });
}

schedule! {
    Free { stage only { slow::<0>, slow::<1> } }
    Chained { stage only { slow::<0> -> slow::<1> } }
    Conflicting { stage only in order { slow_writer::<0>, slow_writer::<1>, slow_writer::<2> } }
    Mixed { stage only in order { slow_writer::<0>, slow_writer::<1>, slow::<0> } }
    Disjoint { stage only { (odd, even) -> observe } }
    Explosive { stage only { slow::<0>, explode } }
    Cheap { stage only { cheap::<0>, cheap::<1>, cheap::<2> } }
    Present { stage only { slow::<0>, slow::<1>, present } }
    Worlds { stage only { run_another_world::<0>, run_another_world::<1> } }
}

world! {
    struct Game {
        components: [Value, Odd],
        resources: [Room, Armed, Log<u8>, Log<u32>, Strayed = Strayed(std::thread::current().id(), false.into())],
        schedules: [Free, Chained, Conflicting, Mixed, Disjoint, Explosive, Cheap, Present, Worlds],
    }
}

fn overlaps<S>(game: &mut Game) -> bool
where
    Game: ecs::Runs<S>,
{
    game.run::<S>();
    game.resource::<Room>().was_shared()
}

#[test]
fn slow_systems_overlap_on_the_pool_that_the_world_is_run_in() {
    let mut game = Game::default();
    pool(2).install(|| eventually(|| overlaps::<Free>(&mut game)));
    assert_eq!(game.resource::<Room>().visitors(), ["pool-0", "pool-1"]);
}

#[test]
fn ordered_and_conflicting_systems_never_overlap() {
    let mut game = Game::default();
    assert!(!pool(4).install(|| (0..20).any(|_| overlaps::<Chained>(&mut game) || overlaps::<Conflicting>(&mut game))));
    assert_eq!(take_log::<u8>(&mut game), [0, 1, 2].repeat(20));
}

#[test]
fn a_stage_in_order_still_overlaps_the_rest() {
    let mut game = Game::default();
    pool(2).install(|| eventually(|| overlaps::<Mixed>(&mut game)));
    assert_eq!(take_log::<u8>(&mut game), [0, 1].repeat(game.current_tick() as usize));
}

#[test]
fn writers_that_are_disjoint_by_filter_overlap_and_lose_no_change() {
    let mut game = Game::default();
    for id in game.spawn_batch((0..640).map(|_| Value(0))).into_iter().skip(1).step_by(2) {
        game.insert(id, Odd).unwrap();
    }
    game.run::<Disjoint>();
    take_log::<u32>(&mut game);
    let (written, mut overlapped) = ((0..640).filter(|n| n % 4 != 2).collect::<Vec<_>>(), 0);
    pool(2).install(|| {
        eventually(|| {
            overlapped += u32::from(overlaps::<Disjoint>(&mut game));
            assert_eq!(take_log::<u32>(&mut game), written);
            overlapped == 20
        });
    });
    let ticks = game.current_tick() as u32;
    assert!(game.query::<&Value>().iter().zip(0..).all(|(value, n)| value.0 == if n % 4 == 2 { 0 } else { ticks }));
}

#[test]
fn a_panic_on_the_pool_reaches_the_caller_and_the_world_runs_on() {
    let mut game = Game::default();
    pool(2).install(|| {
        eventually(|| overlaps::<Explosive>(&mut game));
        game.resource_mut::<Armed>().0 = true;
        assert_eq!(panic_of(|| game.run::<Explosive>()), "exploded");
        game.resource_mut::<Armed>().0 = false;
        game.resource::<Room>().was_shared();
        eventually(|| overlaps::<Explosive>(&mut game));
    });
}

/// The caller is in no pool, so it would never get back a system that it handed over. A tick that
/// the machine interrupts looks slow, which is why one quiet stretch is enough.
#[test]
fn cheap_ticks_stay_on_the_calling_thread() {
    let mut game = Game::default();
    eventually(|| {
        (0..10).for_each(|_| game.run::<Cheap>());
        !game.resource::<Strayed>().1.swap(false, SeqCst)
    });
}

#[test]
fn set_parallel_keeps_slow_systems_on_the_calling_thread() {
    let mut game = Game::default();
    pool(2).install(|| {
        eventually(|| overlaps::<Free>(&mut game));
        game.set_parallel(false);
        *game.resource_mut::<Room>() = Room::default();
        (0..20).for_each(|_| game.run::<Free>());
        assert_eq!(game.resource::<Room>().visitors(), [thread_name()]);
    });
}

#[test]
fn a_system_with_a_context_stays_on_the_calling_thread() {
    let (mut game, mut threads) = (Game::default(), Vec::new());
    pool(3).install(|| {
        eventually(|| {
            game.run_with::<Present>(&mut threads);
            game.current_tick() > 10 && game.resource::<Room>().was_shared()
        });
        assert_eq!(threads, vec![thread_name(); game.current_tick() as usize]);
    });
}

#[test]
fn other_worlds_can_run_inside_overlapping_systems() {
    let mut game = Game::default();
    pool(1).install(|| assert!(!overlaps::<Worlds>(&mut game)));
    pool(2).install(|| eventually(|| overlaps::<Worlds>(&mut game)));
}
