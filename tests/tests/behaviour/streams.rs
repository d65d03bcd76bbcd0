//! Events and removals: delivery, limits, and when their memory is freed.

use crate::support::{Log, take_log};
use ecs::prelude::*;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
struct Hit(u32);
#[derive(Clone, Debug, PartialEq)]
struct Noise(u32);
struct Parcel(#[expect(dead_code, reason = "only its count of owners matters")] Arc<()>);
struct Unheard(#[expect(dead_code, reason = "only its count of owners matters")] Arc<()>);
#[derive(Component)]
struct Shield(u32);
#[derive(Component)]
struct Spark(u32);
#[derive(Default)]
struct Missed(u64);

#[system]
fn strike(#[read] shield: &Shield, mut hits: EventWriter<Hit>) {
    hits.send(Hit(shield.0));
}

#[system]
fn strike_again(#[read] shield: &Shield, mut hits: EventWriter<Hit>) {
    hits.send(Hit(shield.0 + 100));
}

#[system]
fn read_all(mut hits: EventReader<Hit>, mut log: ResMut<Log<u32>>) {
    let (len, before) = (hits.len(), log.0.len());
    log.0.extend(hits.read().map(|hit| hit.0));
    assert!(hits.is_empty() && log.0.len() == before + len);
}

#[system]
fn read_one(mut hits: EventReader<Hit>, mut log: ResMut<Log<u32>>) {
    log.0.extend(hits.read().next().map(|hit| hit.0));
}

#[system]
fn listen(mut noises: EventReader<Noise>, mut log: ResMut<Log<u32>>, mut missed: ResMut<Missed>) {
    missed.0 = noises.missed();
    log.0.extend(noises.read().map(|noise| noise.0));
}

#[system]
fn sign(mut parcels: EventReader<Parcel>) {
    parcels.read().for_each(|_| ());
}

#[system]
fn lost_shields(mut removed: Removed<Shield>, mut log: ResMut<Log<u32>>) {
    log.0.extend(removed.read().map(|(_, last)| last.unwrap().0));
}

#[system]
fn lost_sparks(mut removed: Removed<Spark>, mut log: ResMut<Log<u32>>, mut missed: ResMut<Missed>) {
    missed.0 = removed.missed();
    log.0.extend(removed.read().map(|(_, last)| last.unwrap().0));
}

#[system]
fn show(mut hits: EventReader<Hit>, mut shown: Ctx<Vec<u32>>) {
    shown.extend(hits.read().map(|hit| hit.0));
}

schedule! {
    Show { stage only { show } }
    Strike { stage only { (strike, strike_again) -> read_all } }
    ReadAll { stage only { read_all } }
    ReadOne { stage only { read_one } }
    Listen { stage only { listen } }
    Porter { stage only { sign } }
    Owner { stage only { sign } }
    Tenth { stage only { lost_shields if every::<10> } }
    Sparks { stage only { lost_sparks } }
}

world! {
    struct Game {
        components: [Shield, #[limit(2)] Spark],
        resources: [Log<u32>, Missed],
        events: [#[external] Hit, #[external] #[limit(3)] Noise, Parcel, Unheard],
        schedules: [Strike, ReadAll, ReadOne, Listen, Porter, Owner, Tenth, Sparks],
        views: [Show],
    }
}

fn read<S>(game: &mut Game) -> Vec<u32>
where
    Game: ecs::Runs<S>,
{
    game.run::<S>();
    take_log(game)
}

#[test]
fn events_merge_in_plan_order_and_then_in_iteration_order() {
    let mut game = Game::default();
    game.spawn_batch([Shield(1), Shield(2)]);
    game.send(Hit(0));
    assert_eq!(read::<Strike>(&mut game), [0, 1, 2, 101, 102]);
    assert_eq!(read::<Strike>(&mut game), [1, 2, 101, 102]);
}

#[test]
fn a_reader_that_runs_zero_one_or_three_times_a_frame_gets_each_event_once() {
    let mut game = Game::default();
    for frame in 0..30 {
        game.send(Hit(2 * frame));
        game.send(Hit(2 * frame + 1));
        game.run::<Owner>();
        (0..[0, 0, 1, 0, 3][frame as usize % 5]).for_each(|_| game.run::<ReadAll>());
    }
    assert_eq!(take_log::<u32>(&mut game), (0..60).collect::<Vec<_>>());
}

#[test]
fn events_that_a_reader_does_not_reach_stay_unread() {
    let mut game = Game::default();
    game.send(Hit(1));
    game.send(Hit(2));
    assert_eq!(read::<ReadAll>(&mut game), [1, 2]);
    assert_eq!([(); 3].map(|()| read::<ReadOne>(&mut game)), [vec![1], vec![2], vec![]]);
}

#[test]
fn drain_is_one_more_reader() {
    let mut game = Game::default();
    game.spawn(Shield(1));
    game.run::<Strike>();
    take_log::<u32>(&mut game);
    assert_eq!(game.drain::<Hit>().next(), Some(Hit(1)));
    assert_eq!(game.drain::<Hit>().collect::<Vec<_>>(), [Hit(101)]);
    assert_eq!(game.drain::<Hit>().count(), 0);
    assert_eq!(read::<ReadAll>(&mut game), [1, 101]);
}

#[test]
fn an_event_is_dropped_when_its_last_reader_has_read_it() {
    let (mut game, contents) = (Game::default(), Arc::new(()));
    game.send(Parcel(contents.clone()));
    game.run::<Porter>();
    assert_eq!(Arc::strong_count(&contents), 2);
    game.run::<Owner>();
    assert_eq!(Arc::strong_count(&contents), 1);
}

#[test]
fn an_event_without_readers_is_not_kept() {
    let (mut game, contents) = (Game::default(), Arc::new(()));
    game.send(Unheard(contents.clone()));
    assert_eq!(Arc::strong_count(&contents), 1);
}

#[test]
fn a_limit_bounds_memory_and_the_loss_is_reported_once() {
    let mut game = Game::default();
    (0..100).for_each(|n| game.send(Noise(n)));
    let bytes = game.memory().bytes;
    (100..10_000).for_each(|n| game.send(Noise(n)));
    assert_eq!(game.memory().bytes, bytes);
    assert_eq!((read::<Listen>(&mut game), game.resource::<Missed>().0), (vec![9997, 9998, 9999], 9997));
    game.send(Noise(0));
    assert_eq!((read::<Listen>(&mut game), game.resource::<Missed>().0), (vec![0], 0));
    let drain = game.drain::<Noise>();
    assert_eq!((drain.missed(), drain.collect()), (9998, vec![Noise(9998), Noise(9999), Noise(0)]));
}

#[test]
fn a_limit_on_removals_keeps_the_newest() {
    let mut game = Game::default();
    game.spawn_batch((0..5).map(Spark));
    game.clear();
    assert_eq!((read::<Sparks>(&mut game), game.resource::<Missed>().0), (vec![3, 4], 3));
}

#[test]
fn a_removal_reader_on_every_tenth_tick_gets_each_removal_once() {
    let mut game = Game::default();
    for tick in 1..=40 {
        let e = game.spawn(Shield(tick));
        if tick % 2 == 0 { game.despawn(e) } else { game.remove::<Shield>(e) }.unwrap();
        let expected: Vec<_> = if tick % 10 == 0 { (tick - 9..=tick).collect() } else { vec![] };
        assert_eq!(read::<Tenth>(&mut game), expected);
    }
}

#[test]
fn a_view_gets_the_events_from_its_first_run_on() {
    let (mut game, mut shown) = (Game::default(), Vec::<u32>::new());
    game.send(Hit(1));
    game.run_with::<Show>(&mut shown);
    game.send(Hit(2));
    assert_eq!(read::<ReadAll>(&mut game), [1, 2]);
    (0..2).for_each(|_| game.run_with::<Show>(&mut shown));
    assert_eq!(shown, [2]);
}
