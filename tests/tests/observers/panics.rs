//! What a panic in an observer or a queued closure leaves.

use crate::support::{Log, panic_of, take_log};
use ecs::prelude::*;
use ecs::{On, Removing};
use std::sync::Arc;

#[derive(Component)]
struct Cargo(#[allow(dead_code)] Arc<()>);
#[derive(Component)]
struct Bomb;

/// Where a script panics.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fault {
    #[default]
    Nowhere,
    FirstObserver,
    SecondObserver,
    Closure,
    Addition,
    Removal,
}

struct Go;

#[system]
fn first(
    _: On<Go>,
    fault: Res<Fault>,
    token: Res<Arc<()>>,
    mut spawner: Spawner<Game>,
    mut ids: ResMut<Log<Entity>>,
    mut sent: EventWriter<u32>,
) {
    let fault = *fault;
    sent.send(1);
    spawner.queue(move |_| assert!(fault != Fault::Closure, "fault"));
    let bomb = spawner.spawn(Bomb);
    spawner.despawn(bomb);
    ids.0.push(spawner.spawn(Cargo(Arc::clone(&token))));
    assert!(fault != Fault::FirstObserver, "fault");
}

#[system]
fn second(_: On<Go>, fault: Res<Fault>, token: Res<Arc<()>>, mut commands: Commands<Game>) {
    commands.spawn(Cargo(Arc::clone(&token)));
    assert!(*fault != Fault::SecondObserver, "fault");
}

#[system]
fn arm(_: On<Added<Bomb>>, fault: Res<Fault>) {
    assert!(*fault != Fault::Addition, "fault");
}

#[system]
fn disarm(_: On<Removing<Bomb>>, fault: Res<Fault>) {
    assert!(*fault != Fault::Removal, "fault");
}

#[system]
fn go(mut commands: Commands<Game>) {
    commands.trigger(Go);
}

schedule! { Tick { stage update { go } } }
world! {
    struct Game {
        components: [Cargo, Bomb],
        resources: [Fault, Arc<()>, Log<Entity>],
        events: [#[external] u32],
        observers: [first, second, arm, disarm],
        schedules: [Tick],
    }
}

#[test]
fn a_panic_drops_the_waiting_commands_and_leaves_a_world_that_works() {
    let starts: [fn(&mut Game); 2] = [|game| game.trigger(Go).unwrap(), |game| game.run::<Tick>()];
    for fault in [Fault::FirstObserver, Fault::SecondObserver, Fault::Closure, Fault::Addition, Fault::Removal] {
        for start in starts {
            let mut game = Game::default();
            *game.resource_mut() = fault;
            assert_eq!(panic_of(|| start(&mut game)), "fault");
            let bombs = usize::from(matches!(fault, Fault::Addition | Fault::Removal));
            assert_eq!((game.len(), Arc::strong_count(game.resource::<Arc<()>>())), (bombs, 1), "{fault:?}");
            assert_eq!(game.drain::<u32>().count(), 1, "{fault:?}");

            *game.resource_mut() = Fault::Nowhere;
            start(&mut game);
            assert_eq!((game.len(), game.query::<&Cargo>().count()), (bombs + 2, 2), "{fault:?}");
            let ids: Vec<Entity> = take_log(&mut game);
            assert_eq!((game.contains(ids[0]), game.contains(ids[1])), (false, true), "{fault:?}");
            assert_eq!(ids[0].index(), ids[1].index(), "{fault:?}");
        }
    }
}
