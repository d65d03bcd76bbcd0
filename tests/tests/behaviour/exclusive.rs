//! Systems that take the whole world: nested schedules, and a world that is cloned or replaced mid-run.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Component, Clone)]
struct Value(u32);
#[derive(Clone, Default)]
struct Lag(u32);

#[system]
fn breed(mut commands: Commands<Game>, mut spawner: Spawner<Game>, mut runs: Local<u32>) {
    *runs += 1;
    spawner.spawn(Value(*runs * 10));
    commands.spawn(Value(*runs * 100));
}

#[system]
fn step(#[write] value: &mut Value) {
    value.0 += 1;
}

#[system]
#[filter(Changed)]
fn note(#[read] value: &Value, mut log: ResMut<Log<u32>>) {
    log.0.push(value.0);
}

#[system]
fn census(game: &mut Game) {
    let len = game.len() as u32;
    game.resource_mut::<Log<u32>>().0.push(len);
}

#[system]
fn catch_up(game: &mut Game) {
    while game.resource::<Lag>().0 >= 10 {
        game.resource_mut::<Lag>().0 -= 10;
        game.run::<Fixed>();
    }
}

#[system]
fn recurse(game: &mut Game) {
    if game.resource::<Lag>().0 > 0 {
        game.resource_mut::<Lag>().0 -= 1;
        game.run::<Recursive>();
    }
}

#[system]
fn restart(game: &mut Game) {
    *game = Game::default();
    game.spawn(Value(7));
}

#[system]
fn become_a_clone(game: &mut Game) {
    *game = game.clone();
}

#[system]
fn look_ahead(game: &mut Game) {
    let mut future = game.clone();
    (0..5).for_each(|_| future.run::<Fixed>());
    let values = future.query::<&Value>();
    game.resource_mut::<Log<u32>>().0.extend(values.iter().map(|value| value.0));
}

#[system]
fn lagging(lag: Res<Lag>) -> bool {
    lag.0 > 0
}

schedule! {
    Fixed { stage only { step } }
    Frame { stage only { catch_up -> note } }
    Census { stage only { breed -> census } }
    Recursive { stage only { step -> recurse -> note } }
    Restart { stage first { breed -> (restart -> step) if lagging } stage second { note } }
    Cloning { stage first { breed -> become_a_clone -> step } stage second { note } }
    Plain { stage zero { breed } stage first { step } stage second { note } }
    LookAhead { stage only { look_ahead -> note } }
}

world! {
    #[derive(Clone)]
    struct Game {
        components: [Value],
        resources: [Lag, Log<u32>],
        schedules: [Fixed, Frame, Census, Recursive, Restart, Cloning, Plain, LookAhead],
    }
}

#[test]
fn commands_are_applied_before_an_exclusive_system() {
    let mut game = Game::default();
    (0..2).for_each(|_| game.run::<Census>());
    assert_eq!(take_log::<u32>(&mut game), [2, 4]);
}

#[test]
fn a_fixed_step_runs_as_often_as_the_frame_needs() {
    let mut game = Game::default();
    game.spawn(Value(0));
    let frames = [10, 4, 4, 25].map(|elapsed| {
        game.resource_mut::<Lag>().0 += elapsed;
        game.run::<Frame>();
        take_log::<u32>(&mut game)
    });
    assert_eq!(frames, [vec![1], vec![], vec![], vec![4]]);
    assert_eq!(game.current_tick(), 8, "four frames and four steps");
}

#[test]
fn a_schedule_can_run_itself() {
    let mut game = Game::default();
    game.spawn(Value(0));
    game.resource_mut::<Lag>().0 = 3;
    game.run::<Recursive>();
    assert_eq!(take_log::<u32>(&mut game), [4]);
}

#[test]
fn the_rest_of_a_run_works_on_a_replaced_world_with_the_answers_given_before() {
    let mut game = Game::default();
    game.resource_mut::<Lag>().0 = 1;
    game.run::<Restart>();
    assert_eq!(take_log::<u32>(&mut game), [8]);
    game.run::<Restart>();
    assert_eq!(take_log::<u32>(&mut game), [10, 100], "the state of `breed` started anew");
}

#[test]
fn a_world_that_becomes_its_clone_mid_run_goes_on_as_it_would_have() {
    let (mut cloning, mut plain) = (Game::default(), Game::default());
    for _ in 0..3 {
        cloning.run::<Cloning>();
        plain.run::<Plain>();
    }
    assert_eq!(take_log::<u32>(&mut cloning), take_log::<u32>(&mut plain));
    assert_eq!(
        cloning.query::<Entity>().iter().collect::<Vec<_>>(),
        plain.query::<Entity>().iter().collect::<Vec<_>>()
    );
    assert_eq!(cloning.len(), 6);
}

#[test]
fn running_a_clone_leaves_the_original_alone() {
    let mut game = Game::default();
    game.spawn(Value(1));
    game.run::<LookAhead>();
    assert_eq!(take_log::<u32>(&mut game), [6, 1]);
}
