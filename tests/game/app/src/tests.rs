//! Whole matches.

use super::*;
use ecs_gameplay::Cue;

fn bodies(game: &Game) -> Vec<(Entity, Position)> {
    game.query::<(Entity, &Position)>().iter().map(|(entity, at)| (entity, *at)).collect()
}

/// Plays frames of the given milliseconds, and checks the screen after each.
fn play(game: &mut Game, frames: impl IntoIterator<Item = u64>) -> (Vec<(Entity, Position)>, Vec<Cue>, String) {
    let mut screen = Screen::default();
    for millis in frames {
        game.frame(Duration::from_millis(millis), &mut screen);
        assert_eq!(screen.sprites.iter().map(|(&entity, &(_, at))| (entity, at)).collect::<Vec<_>>(), bodies(game));
    }
    (bodies(game), game.drain().collect(), screen.title)
}

#[test]
fn the_turrets_beat_two_waves() {
    let mut game = Game::new(3);
    let (_, cues, title) = play(&mut game, [10; 149]);
    assert_eq!(title, "Score: 90");
    assert_eq!(cues.iter().filter(|cue| matches!(cue, Cue::Destroyed(_))).count(), 6);
    assert!(game.query::<&Health>().is_empty());
}

#[test]
fn the_frame_rate_does_not_change_the_match() {
    assert_eq!(play(&mut Game::new(2), [10; 160]), play(&mut Game::new(2), [3, 1, 35, 0, 61].repeat(16)));
}

#[test]
fn a_pause_stops_the_match_and_is_not_made_up_for() {
    let (mut game, mut screen) = (Game::new(1), Screen::default());
    game.frame(STEP * 60, &mut screen);
    let mut unpaused = game.clone();
    game.resource_mut::<Paused>().0 = true;
    game.frame(STEP * 1000, &mut screen);
    game.resource_mut::<Paused>().0 = false;
    game.frame(STEP * 30, &mut screen);
    assert_eq!(bodies(&game), play(&mut unpaused, [300]).0);
}

#[test]
fn any_number_of_threads_plays_the_same_match() {
    let [one, two, sixteen] = [1, 2, 16].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| play(&mut Game::new(20), [40; 30]))
    });
    assert!(one.1.len() > 60, "the match has hardly begun");
    assert_eq!([&two, &sixteen], [&one; 2]);
}
