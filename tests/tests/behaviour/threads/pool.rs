//! A run and the pool: what it leaves alone, what it does not wait for, and what goes along to other threads.

use super::{Room, eventually, thread_name};
use crate::support::{panic_of, pool};
use ecs::SharedWorld;
use ecs::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Barrier, Mutex, mpsc};
use std::time::Duration;
use tracing_subscriber::Registry;
use tracing_subscriber::registry::LookupSpan;

#[derive(Component)]
struct Number(u32);
#[derive(Default)]
struct Sent(AtomicU32);
/// The names of the spans around each call, innermost first.
#[derive(Default)]
struct Scopes(Mutex<Vec<Vec<&'static str>>>);

#[system]
fn slow<const N: u8>(room: Res<Room>) {
    room.stay(500);
}

#[system(parallel(grain = 1))]
fn count_up(#[write] number: &mut Number, room: Res<Room>) {
    room.stay(100);
    number.0 += 1;
}

#[system(parallel(grain = 4))]
fn report(#[read] number: &Number, mut events: EventWriter<u32>, room: Res<Room>, sent: Res<Sent>) {
    room.stay(50);
    assert_ne!(number.0, 42, "planned");
    events.send(number.0);
    sent.0.fetch_add(1, SeqCst);
}

#[system(parallel(grain = 1))]
fn trace<const N: u8>(_: Entity, room: Res<Room>, scopes: Res<Scopes>) {
    room.stay(100);
    let names = tracing::Span::current().with_subscriber(|(id, dispatch)| {
        dispatch.downcast_ref::<Registry>().unwrap().span(id).unwrap().scope().map(|span| span.name()).collect()
    });
    scopes.0.lock().unwrap().push(names.unwrap_or_default());
}

schedule! {
    Stage { stage only { slow::<0>, slow::<1> } }
    Both { stage only { slow::<0>, slow::<1>, count_up } }
    Report { stage only { report } }
    Trace { stage only { trace::<0>, trace::<1> } }
    Draw { stage only { slow::<0>, slow::<1> } }
}
world! {
    struct Game {
        components: [Number],
        resources: [Room, Sent, Scopes],
        events: [#[external] u32],
        schedules: [Stage, Both, Report, Trace],
        views: [Draw],
    }
}

fn game(count: u32) -> Game {
    let mut game = Game::default();
    game.spawn_batch((0..count).map(Number));
    game
}

#[test]
fn a_writer_finishes_while_the_rest_of_its_pool_waits_to_read() {
    let (done, ended) = mpsc::channel();
    std::thread::spawn(move || {
        let (shared, inside) = (SharedWorld::new(game(16)), Barrier::new(2));
        pool(2).scope(|scope| {
            let mut game = shared.write();
            scope.spawn(|_| {
                inside.wait();
                drop(shared.read());
            });
            inside.wait();
            // No thread is free for this one, and the writer must not take it up.
            scope.spawn(|_| drop(shared.read()));
            (0..3).for_each(|_| game.run::<Both>());
        });
        done.send(shared.read().query::<&Number>().iter().map(|number| number.0).collect::<Vec<_>>())
    });
    assert!(ended.recv_timeout(Duration::from_secs(120)).expect("a deadlock").into_iter().eq(3..19));
}

#[test]
fn the_events_that_a_parallel_system_sent_before_a_panic_arrive_in_order() {
    eventually(|| {
        let mut game = game(64);
        assert!(panic_of(|| pool(3).install(|| game.run::<Report>())).contains("planned"));
        let events: Vec<u32> = game.drain().collect();
        assert_eq!(events.len() as u32, game.resource::<Sent>().0.load(SeqCst));
        assert!(events.is_sorted() && events.contains(&41), "{events:?}");
        game.resource::<Room>().was_shared()
    });
}

#[test]
fn a_body_has_the_callers_subscriber_and_spans_on_every_thread() {
    let (mut game, pool) = (game(8), pool(3));
    let frame = |game: &mut Game| tracing::info_span!("frame").in_scope(|| game.run::<Trace>());
    // While there is only one subscriber, another test's thread could cache that nobody listens.
    let _second = tracing::Dispatch::new(Registry::default());
    pool.install(|| {
        tracing::subscriber::with_default(Registry::default(), || {
            eventually(|| {
                (0..3).for_each(|_| frame(&mut game));
                game.resource::<Room>().visitors().len() == 3
            });
        });
    });
    let scopes = game.resource::<Scopes>().0.lock().unwrap();
    assert!(scopes.iter().all(|names| names == &["system", "frame"]), "{scopes:?}");
}

#[test]
fn a_slow_view_stays_on_the_calling_thread() {
    let mut game = game(0);
    pool(2).install(|| {
        (0..20).for_each(|_| game.run::<Draw>());
        assert_eq!(game.resource::<Room>().visitors(), [thread_name()]);
        eventually(|| {
            game.run::<Stage>();
            game.resource::<Room>().was_shared()
        });
    });
}
