//! Systems that overlap although they share a change set, a stream or the words of a bitset.

use super::{Room, eventually};
use crate::support::{Log, pool, take_log};
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq)]
#[component(compare)]
struct Value(u32);
#[derive(Component)]
struct Odd;
struct Ping(u32);

/// What observer `N` saw: changed values, events and removed values.
#[derive(Default)]
struct Seen<const N: u8>([Vec<u32>; 3]);

/// The first in the plan is the last to send.
#[system]
fn ping<const N: u32>(room: Res<Room>, mut pings: EventWriter<Ping>) {
    room.stay(if N == 0 { 1000 } else { 200 });
    pings.send(Ping(N));
}

#[system]
fn observe<const N: u8>(
    changed: Query<&Value, Changed<Value>>,
    mut pings: EventReader<Ping>,
    mut removed: Removed<Value>,
    room: Res<Room>,
    mut seen: ResMut<Seen<N>>,
) {
    room.stay(500);
    seen.0 = [
        changed.iter().map(|value| value.0).collect(),
        pings.read().map(|ping| ping.0).collect(),
        removed.read().map(|(_, last)| last.unwrap().0).collect(),
    ];
}

#[system(parallel(grain = 8))]
#[filter(With<Odd>)]
fn split_odd(#[write] value: &mut Value, room: Res<Room>) {
    value.0 += 1;
    room.stay(u64::from(value.0.is_multiple_of(16)));
}

#[system]
fn query_even(mut values: Query<&mut Value, Without<Odd>>, room: Res<Room>) {
    room.stay(200);
    values.par_for_each(|value| value.0 += 1);
}

#[system]
#[filter(Changed<Value>, Without<Odd>)]
fn observe_even(entity: Entity, mut log: ResMut<Log<u32>>) {
    log.0.push(entity.index());
}

schedule! {
    Observers {
        stage only { (ping::<0>, ping::<1>) -> (observe::<0>, observe::<1>, observe::<2>) -> ping::<2> }
    }
    Writers { stage write { split_odd, query_even -> observe_even, ping::<0> } stage read { observe::<0> } }
}

world! {
    struct Game {
        components: [Value, Odd],
        resources: [Room, Log<u32>, Seen<0>, Seen<1>, Seen<2>],
        events: [Ping],
        schedules: [Observers, Writers],
    }
}

#[test]
fn overlapping_observers_each_get_every_change_event_and_removal() {
    let mut game = Game::default();
    let ids = game.spawn_batch((0..200).map(Value));
    game.run::<Observers>();
    let (mut round, mut overlapped) = (1000, 0);
    pool(4).install(|| {
        eventually(|| {
            round += 1;
            game.set(ids[3], Value(round)).and(game.set(ids[4], Value(4))).unwrap();
            game.set(ids[150], Value(round + 1)).unwrap();
            let doomed = game.spawn(Value(round));
            game.despawn(doomed).unwrap();
            game.run::<Observers>();
            let seen = [&game.resource::<Seen<0>>().0, &game.resource::<Seen<1>>().0, &game.resource::<Seen<2>>().0];
            assert_eq!(seen, [&[vec![round, round + 1], vec![2, 0, 1], vec![round]]; 3]);
            overlapped += u32::from(game.resource::<Room>().was_shared());
            overlapped == 20
        });
    });
}

#[test]
fn a_split_writer_a_query_and_an_observer_on_neighbouring_entities_lose_no_change() {
    let mut game = Game::default();
    for id in game.spawn_batch((0..128).map(Value)).into_iter().skip(1).step_by(2) {
        game.insert(id, Odd).unwrap();
    }
    let (mut round, mut overlapped) = (0, 0);
    pool(4).install(|| {
        eventually(|| {
            round += 1;
            game.run::<Writers>();
            assert_eq!(take_log::<u32>(&mut game), (0..128).step_by(2).collect::<Vec<_>>());
            assert_eq!(game.resource::<Seen<0>>().0[0], (round..round + 128).collect::<Vec<_>>());
            overlapped += u32::from(game.resource::<Room>().was_shared());
            overlapped == 10
        });
    });
}
