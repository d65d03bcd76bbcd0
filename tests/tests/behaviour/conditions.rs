//! `if` in a schedule, and the ready-made conditions.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Default)]
struct Paused(bool);
#[derive(Component)]
struct Boss;
struct Alarm;

#[system]
fn say<const LETTER: char>(mut log: ResMut<Log<char>>) {
    log.0.push(LETTER);
}

#[system]
fn paused(state: Res<Paused>) -> bool {
    state.0
}

#[system]
fn pause(mut state: ResMut<Paused>) {
    state.0 = true;
}

#[system]
fn boss_arrived(bosses: Query<Entity, Added<Boss>>) -> bool {
    !bosses.is_empty()
}

#[system]
fn answer(mut alarms: EventReader<Alarm>, mut log: ResMut<Log<char>>) {
    log.0.extend(alarms.read().map(|_| '!'));
}

schedule! {
    set Pair { say::<'a'> -> say::<'b'> }
    Branch { stage only { say::<'p'> if paused -> say::<'r'> if !paused -> say::<'.'> } }
    Late { stage only { pause -> say::<'p'> if paused } }
    Rates { stage only in order { say::<'a'> if every::<2>, say::<'b'> if every::<2>, say::<'c'> if every::<3> } }
    Whole { stage only { Pair if every::<2> -> (say::<'c'> -> say::<'d'>) if !every::<2> } }
    Nested { stage only { (say::<'a'> if every::<2>) if !paused } }
    Apart { stage only { say::<'p'> if paused, pause -> say::<'p'> } }
    Both { stage only { say::<'a'> if every::<2>, say::<'a'> if every::<3> } }
    OnChange { stage only { say::<'c'> if resource_changed::<Paused> } }
    OnEvent { stage only { (say::<'e'> -> answer) if event_pending::<Alarm> } }
    OnBoss { stage only { say::<'b'> if boss_arrived } }
}

world! {
    struct Game {
        components: [Boss],
        resources: [Paused, Log<char>],
        events: [Alarm],
        schedules: [Branch, Late, Rates, Whole, Nested, Apart, Both, OnChange, OnEvent, OnBoss],
    }
}

/// What was said in each of some runs, with `|` between them.
fn runs<S>(game: &mut Game, count: usize) -> String
where
    Game: ecs::Runs<S>,
{
    let run = |_| {
        game.run::<S>();
        String::from_iter(take_log::<char>(game))
    };
    (0..count).map(run).collect::<Vec<_>>().join("|")
}

#[test]
fn a_condition_skips_its_own_system_and_not_those_after_it() {
    let mut game = Game::default();
    assert_eq!(runs::<Branch>(&mut game, 1), "r.");
    game.resource_mut::<Paused>().0 = true;
    assert_eq!(runs::<Branch>(&mut game, 1), "p.");
}

#[test]
fn a_condition_is_asked_after_the_systems_that_its_own_waits_for() {
    assert_eq!(runs::<Late>(&mut Game::default(), 1), "p");
    assert_eq!(runs::<Apart>(&mut Game::default(), 1), "p");
}

#[test]
fn a_system_that_is_named_with_two_conditions_needs_both() {
    assert_eq!(runs::<Both>(&mut Game::default(), 7), "|||||a|");
}

#[test]
fn each_use_of_every_counts_for_itself() {
    assert_eq!(runs::<Rates>(&mut Game::default(), 6), "|ab|c|ab||abc");
}

#[test]
fn a_condition_on_a_set_or_on_parentheses_is_asked_once() {
    assert_eq!(runs::<Whole>(&mut Game::default(), 4), "cd|ab|cd|ab");
}

#[test]
fn an_inner_condition_is_not_asked_while_the_outer_one_says_no() {
    let mut game = Game::default();
    game.resource_mut::<Paused>().0 = true;
    assert_eq!(runs::<Nested>(&mut game, 3), "||");
    game.resource_mut::<Paused>().0 = false;
    assert_eq!(runs::<Nested>(&mut game, 3), "|a|");
}

#[test]
fn resource_changed_holds_at_first_and_once_after_a_write() {
    let mut game = Game::default();
    assert_eq!(runs::<OnChange>(&mut game, 2), "c|");
    game.run::<Late>();
    take_log::<char>(&mut game);
    assert_eq!(runs::<OnChange>(&mut game, 2), "c|");
}

#[test]
fn event_pending_leaves_the_events_to_other_readers() {
    let mut game = Game::default();
    assert_eq!(runs::<OnEvent>(&mut game, 1), "");
    game.send(Alarm);
    game.send(Alarm);
    assert_eq!(runs::<OnEvent>(&mut game, 2), "e!!|");
}

#[test]
fn a_condition_can_observe_components() {
    let mut game = Game::default();
    assert_eq!(runs::<OnBoss>(&mut game, 1), "");
    game.spawn(Boss);
    assert_eq!(runs::<OnBoss>(&mut game, 2), "b|");
}
