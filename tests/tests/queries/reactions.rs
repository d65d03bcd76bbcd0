//! The same beside observers, states and prefabs.

use super::*;
use ecs::{DespawnOnExit, NextState, On, Single, SystemParam};

#[derive(Clone, Copy, PartialEq, Default, Debug)]
enum Phase {
    #[default]
    Playing,
    Over,
}

struct Hit(i32);

#[derive(SystemParam)]
struct Fate<'a> {
    player: Single<'a, &'a mut Plain, With<Player>>,
    next: NextState<'a, Phase>,
    commands: Commands<'a, Game>,
}

#[system]
fn wound(hit: On<Hit>, mut fate: Fate) -> Result<(), &'static str> {
    fate.player.0 -= hit.0;
    if fate.player.0 > 0 {
        return Ok(());
    }
    let entity = hit.entity();
    fate.next.set(Phase::Over);
    fate.commands.queue(move |world| world.disable(entity).unwrap());
    Err("dead")
}

schedule! { Tick { transition Phase {} } }
world! {
    struct Game {
        components: [Plain, Player],
        relations: [ChildOf],
        states: [Phase],
        observers: [wound],
        schedules: [Tick],
    }
}

#[test]
fn an_observer_can_be_skipped_and_can_fail() {
    let mut game = Game::default();
    let player = game.spawn((Plain(5), Player, DespawnOnExit(Phase::Playing)));
    (0..4).for_each(|_| game.trigger_on(player, Hit(3)).unwrap());
    assert_eq!((game.get(player), game.is_disabled(player)), (Some(&Plain(-1)), true));
    assert!(game.system_errors().iter().map(ToString::to_string).eq(["`wound` failed: dead"]));
    game.run::<Tick>();
    assert_eq!((*game.resource::<Phase>(), game.len()), (Phase::Over, 0));
}

#[test]
fn the_copies_of_a_disabled_prefab_are_enabled() {
    let mut game = Game::default();
    let root = game.spawn(Plain(1));
    let child = game.spawn_child(root, Plain(2)).unwrap();
    [root, child].into_iter().for_each(|entity| game.disable(entity).unwrap());
    game.spawn_clone(root, ()).unwrap();
    assert_eq!((game.len(), game.query::<&Plain>().count()), (4, 2));
}
