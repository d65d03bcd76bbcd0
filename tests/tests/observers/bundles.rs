//! Optional and ignored parts of bundles, and required components with values.

use crate::support::{Log, take_log};
use ecs::prelude::*;
use std::sync::Arc;

#[derive(Component, Debug, Default, PartialEq)]
struct Health(i32);
#[derive(Component, Debug, PartialEq)]
struct Name(String);
#[derive(Component, Default)]
#[component(requires(Health))]
struct Alive;
#[derive(Component)]
#[component(requires(Alive, Health = Health(80), Name = Name(Self::TITLE.into())))]
struct Boss;
#[derive(Component)]
#[component(requires(Boss = Boss, Slot<T> = Slot(None)))]
struct Hoarder<T>(T);
#[derive(Component)]
struct Slot<T>(Option<T>);

impl Boss {
    const TITLE: &str = "the Great";
}

#[derive(Bundle)]
struct Recruit<T> {
    #[bundle(ignore)]
    _notes: T,
    name: Option<Name>,
    health: Health,
}

fn count(mut hook: Hook<Game>, _: Entity, health: &Health) {
    hook.resource_mut::<Log<i32>>().0.push(health.0);
}

world! {
    struct Game {
        components: [#[on_add(count)] #[on_remove(count)] Health, Name, Alive, Boss, Hoarder<u8>, Slot<u8>],
        resources: [Log<i32>],
    }
}

#[test]
fn an_absent_part_of_a_bundle_adds_nothing_and_keeps_what_is_there() {
    let mut game = Game::default();
    let ids = game.spawn_batch([None, Some((Name("Ada".into()), Alive))].map(|part| (part, Health(4))));
    assert_eq!(ids.iter().map(|&it| game.has::<Alive>(it)).collect::<Vec<_>>(), [false, true]);
    game.insert(ids[1], (None::<Name>, Some(Health(5)), None::<Boss>)).unwrap();
    assert_eq!((game.get(ids[1]), game.get(ids[1])), (Some(&Name("Ada".into())), Some(&Health(5))));
    assert_eq!(take_log::<i32>(&mut game), [4, 4]);
}

#[test]
fn an_ignored_field_is_dropped() {
    let (mut game, notes) = (Game::default(), Arc::new(()));
    let recruit = game.spawn(Recruit { _notes: notes.clone(), name: None, health: Health(1) });
    assert_eq!((Arc::strong_count(&notes), game.get(recruit)), (1, Some(&Health(1))));
}

#[test]
fn a_given_value_wins_over_a_default_and_yields_to_the_bundle() {
    let mut game = Game::default();
    let [boss, hoarder, weak] = [game.spawn(Boss), game.spawn(Hoarder(1_u8)), game.spawn((Boss, Health(1)))];
    assert_eq!(take_log::<i32>(&mut game), [80, 80, 1]);
    assert!(
        [boss, hoarder, weak]
            .iter()
            .all(|&it| game.has::<Alive>(it) && game.get(it) == Some(&Name("the Great".into())))
    );
    assert_eq!((game.get::<Slot<u8>>(hoarder).unwrap().0, game.get::<Hoarder<u8>>(hoarder).unwrap().0), (None, 1));
}

#[test]
fn insert_if_absent_and_remove_bundle_touch_only_what_they_must() {
    let mut game = Game::default();
    let hero = game.spawn(Health(3));
    game.insert_if_absent(hero, (Health(9), Boss)).unwrap();
    assert_eq!((game.get(hero), game.has::<Name>(hero)), (Some(&Health(3)), true));
    (0..2).for_each(|_| game.remove_bundle::<Recruit<()>>(hero).unwrap());
    assert_eq!((game.has::<Health>(hero), game.has::<Name>(hero), game.has::<Boss>(hero)), (false, false, true));
    assert_eq!(take_log::<i32>(&mut game), [3, 3]);
}
