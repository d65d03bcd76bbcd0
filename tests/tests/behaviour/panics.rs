//! What a panic in a system, a `Drop` or a `Clone` leaves behind.

use crate::support::{Log, panic_of, take_log};
use ecs::prelude::*;
use std::sync::{Arc, Mutex};

#[derive(Component, Clone)]
struct Value(u32);
/// The value at which a system panics.
#[derive(Clone, Default)]
struct Fuse(Option<u32>);
#[derive(Clone)]
struct Reached(u32);

impl Fuse {
    fn check(&self, value: u32) {
        assert!(self.0 != Some(value), "blown");
    }
}

#[system]
fn by_reference(#[write] value: &mut Value, fuse: Res<Fuse>) {
    value.0 += 1000;
    fuse.check(value.0 - 1000);
}

#[system]
fn by_guard(#[write] mut value: Mut<Value>, fuse: Res<Fuse>) {
    value.0 += 1000;
    fuse.check(value.0 - 1000);
}

#[system]
fn by_query(mut values: Query<&mut Value>, fuse: Res<Fuse>) {
    values.iter_mut().for_each(|value| by_reference(value, fuse));
}

#[system]
fn busy(
    #[read] value: &Value,
    fuse: Res<Fuse>,
    mut out: EventWriter<Reached>,
    mut a: Commands<Game>,
    mut b: Spawner<Game>,
) {
    fuse.check(value.0);
    out.send(Reached(value.0));
    a.spawn(());
    b.spawn(());
}

#[system]
fn nest(game: &mut Game) {
    game.run::<ByGuard>();
}

#[system]
#[filter(Changed)]
fn note(#[read] value: &Value, fuse: Res<Fuse>, mut log: ResMut<Log<u32>>) {
    fuse.check(value.0);
    log.0.push(value.0);
}

#[system]
fn hear(mut reached: EventReader<Reached>, mut log: ResMut<Log<u32>>) {
    log.0.extend(reached.read().map(|event| event.0));
}

schedule! {
    ByReference { stage only { by_reference } }
    ByGuard { stage only { by_guard } }
    ByQuery { stage only { by_query } }
    Nest { stage only { nest } }
    Busy { stage only { busy } }
    Note { stage only { note } }
    Hear { stage only { hear } }
}

world! {
    struct Game {
        components: [Value],
        resources: [Fuse, Log<u32>],
        events: [Reached],
        schedules: [ByReference, ByGuard, ByQuery, Nest, Busy, Note, Hear],
    }
}

/// A world of 150 values, all reported, in which `run` has panicked at one of them.
fn after_panic(run: fn(&mut Game), at: u32) -> Game {
    let mut game = Game::default();
    game.spawn_batch((0..150).map(Value));
    game.run::<Note>();
    take_log::<u32>(&mut game);
    game.resource_mut::<Fuse>().0 = Some(at);
    assert_eq!(panic_of(|| run(&mut game)), "blown");
    game.resource_mut::<Fuse>().0 = None;
    game
}

#[test]
fn the_writes_before_a_panic_are_reported() {
    for run in [Game::run::<ByReference>, Game::run::<ByGuard>, Game::run::<ByQuery>, Game::run::<Nest>] {
        for at in [0, 70, 127, 140] {
            let mut game = after_panic(run, at);
            let written: Vec<_> = game.query::<&Value>().iter().map(|value| value.0).filter(|&n| n >= 1000).collect();
            assert!(written.contains(&(1000 + at)));
            game.run::<Note>();
            let mut reported = take_log::<u32>(&mut game);
            reported.retain(|&n| n >= 1000);
            assert_eq!(reported, written);
        }
    }
}

#[test]
fn a_guard_that_was_not_reached_reports_nothing() {
    let mut game = after_panic(Game::run::<ByGuard>, 70);
    game.run::<Note>();
    assert!(take_log::<u32>(&mut game).iter().all(|&n| n >= 1000));
}

#[test]
fn events_before_a_panic_arrive_and_commands_are_dropped() {
    let mut game = after_panic(Game::run::<Busy>, 3);
    game.run::<Hear>();
    assert_eq!((take_log::<u32>(&mut game), game.len()), (vec![0, 1, 2], 150));
    game.run::<Busy>();
    assert_eq!((game.len(), game.query::<Entity>().count()), (450, 450));
}

#[test]
fn the_ids_of_a_spawner_that_panicked_stay_dead_and_their_indices_are_reused() {
    let mut game = after_panic(Game::run::<Busy>, 3);
    let mut calm = Game::default();
    calm.spawn_batch((0..150).map(Value));
    let (promised, next) = (calm.spawn(()), game.spawn(()));
    assert_eq!(next.index(), promised.index());
    assert!(!game.contains(promised));
}

#[test]
fn an_observer_that_panics_sees_its_changes_again() {
    let mut game = Game::default();
    game.spawn_batch((0..3).map(Value));
    game.resource_mut::<Fuse>().0 = Some(1);
    panic_of(|| game.run::<Note>());
    game.resource_mut::<Fuse>().0 = None;
    game.run::<Note>();
    assert_eq!(take_log::<u32>(&mut game), [0, 0, 1, 2]);
}

/// Counts the drops of each `Fragile`, and makes the nth drop or clone panic.
#[derive(Default)]
struct Ledger {
    drops: Vec<u32>,
    countdown: Option<u32>,
}

#[derive(Component)]
struct Fragile<const N: usize>(usize, Arc<Mutex<Ledger>>);

impl<const N: usize> Fragile<N> {
    fn new(ledger: &Arc<Mutex<Ledger>>) -> Self {
        let drops = &mut ledger.lock().unwrap().drops;
        drops.push(0);
        Self(drops.len() - 1, ledger.clone())
    }

    fn count_down(&self) {
        let mut ledger = self.1.lock().unwrap();
        let due = ledger.countdown == Some(0);
        ledger.countdown = ledger.countdown.and_then(|left| left.checked_sub(1));
        drop(ledger);
        assert!(!due, "fragile");
    }
}

impl<const N: usize> Clone for Fragile<N> {
    fn clone(&self) -> Self {
        self.count_down();
        Self::new(&self.1)
    }
}

impl<const N: usize> Drop for Fragile<N> {
    fn drop(&mut self) {
        self.1.lock().unwrap().drops[self.0] += 1;
        self.count_down();
    }
}

#[system]
#[filter(With<Fragile<0>>)]
fn smash(entity: Entity, mut commands: Commands<Shop>) {
    commands.despawn(entity);
}

#[system]
fn sweep(mut removed: Removed<Fragile<1>>) {
    removed.read().for_each(|_| ());
}

schedule! { Smash { stage first { smash } stage second { sweep } } }
world! { #[derive(Clone)] struct Shop { components: [Fragile<0>, Fragile<1>], schedules: [Smash] } }

/// Lets each of the first `calls` drops or clones of an action panic in turn.
fn check_fragile(calls: u32, action: fn(&mut Shop, &[Entity], &Arc<Mutex<Ledger>>)) {
    for nth in 0..calls {
        let (mut shop, ledger) = (Shop::default(), Arc::<Mutex<Ledger>>::default());
        let pair = || (Fragile::<0>::new(&ledger), Fragile::<1>::new(&ledger));
        let ids = shop.spawn_batch([pair(), pair(), pair()]);
        ledger.lock().unwrap().countdown = Some(nth);
        assert_eq!(panic_of(|| action(&mut shop, &ids, &ledger)), "fragile");

        let mut held: Vec<_> = shop.query::<&Fragile<0>>().iter().map(|it| it.0).collect();
        held.extend(shop.query::<&Fragile<1>>().iter().map(|it| it.0));
        assert!(held.iter().all(|&at| ledger.lock().unwrap().drops[at] == 0), "the world holds a dropped value");
        assert_eq!(shop.query::<Entity>().count(), shop.len());
        shop.spawn(pair());
        shop.run::<Smash>();
        shop.clear();
        assert!(shop.is_empty());
        drop(shop);
        let drops = ledger.lock().unwrap().drops.clone();
        assert!(drops.iter().all(|&count| count <= 1), "call {nth}: {drops:?}");
    }
}

#[test]
fn a_drop_that_panics_in_a_removal_drops_nothing_twice() {
    check_fragile(3, |shop, ids, _| ids.iter().for_each(|&id| shop.remove::<Fragile<0>>(id).unwrap()));
    check_fragile(3, |shop, ids, _| ids.iter().for_each(|&id| shop.despawn(id).unwrap()));
    check_fragile(3, |shop, _, _| shop.clear());
}

#[test]
fn a_drop_that_panics_in_an_overwrite_drops_nothing_twice() {
    check_fragile(1, |shop, ids, ledger| shop.set(ids[0], Fragile::<0>::new(ledger)).unwrap());
    check_fragile(2, |shop, ids, ledger| {
        shop.insert(ids[0], (Fragile::<0>::new(ledger), Fragile::<1>::new(ledger))).unwrap();
    });
}

#[test]
fn a_drop_that_panics_in_a_command_or_a_removal_log_drops_nothing_twice() {
    check_fragile(6, |shop, _, _| shop.run::<Smash>());
}

#[test]
fn a_drop_that_panics_while_the_world_is_dropped_drops_nothing_twice() {
    check_fragile(6, |shop, _, _| drop(std::mem::take(shop)));
}

#[test]
fn a_clone_that_panics_drops_nothing_twice() {
    check_fragile(6, |shop, _, _| drop(shop.clone()));
    check_fragile(70, |shop, _, ledger| {
        shop.spawn_batch((0..).map(|_| Fragile::<0>::new(ledger)).take(70).inspect(Fragile::count_down));
    });
}
