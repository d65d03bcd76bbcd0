//! Guards and items that are kept, swapped, forgotten or shared between threads.

use ecs::prelude::*;
use std::mem;

#[derive(Component)]
struct Score(u32);
#[derive(Component)]
struct Odd;

/// The scores that were reported as changed in the last run.
#[derive(Default)]
struct Seen(Vec<u32>);

type Evens<'a, D> = Query<'a, D, Without<Odd>>;
type Odds<'a, D> = Query<'a, D, With<Odd>>;

#[system]
fn observe(changed: Query<&Score, Changed<Score>>, mut seen: ResMut<Seen>) {
    seen.0 = changed.iter().map(|score| score.0).collect();
}

#[system]
fn swap_guards(mut evens: Evens<Mut<Score>>, mut odds: Odds<Mut<Score>>) {
    let (mut even, mut odd) = (evens.iter_mut().next().unwrap(), odds.iter_mut().next().unwrap());
    mem::swap(&mut even, &mut odd);
    even.0 += 1000;
}

#[system]
fn write_beside_a_reader(mut evens: Evens<&mut Score>, odds: Odds<&Score>) {
    let sum = std::thread::scope(|scope| {
        let reader = scope.spawn(move || odds.iter().map(|score| score.0).sum::<u32>());
        evens.iter_mut().for_each(|score| score.0 += 1000);
        reader.join().unwrap()
    });
    assert_eq!(sum, 100 * 100);
}

schedule! {
    Observe { stage only { observe } }
    Swap { stage only { swap_guards } }
    Share { stage only { write_beside_a_reader } }
}

world! { struct Game { components: [Score, Odd], resources: [Seen], schedules: [Observe, Swap, Share] } }

/// Scores from 0 to 199, with odd and even ones side by side, all seen by the observer.
fn game() -> Game {
    let mut game = Game::default();
    for entity in game.spawn_batch((0..200).map(Score)).into_iter().skip(1).step_by(2) {
        game.insert(entity, Odd).unwrap();
    }
    game.run::<Observe>();
    game
}

fn changes(game: &mut Game) -> &[u32] {
    game.run::<Observe>();
    &game.resource::<Seen>().0
}

#[test]
fn the_items_that_a_fold_keeps_can_all_be_written_afterwards() {
    let mut game = game();
    let kept = game.query_mut::<&mut Score>().into_iter().fold(Vec::new(), |mut kept, score| {
        score.0 += 1;
        kept.push(score);
        kept
    });
    for score in kept {
        score.0 *= 2;
    }
    assert_eq!(changes(&mut game), Vec::from_iter((1..=200).map(|score| score * 2)));
}

#[test]
fn a_guard_that_outlives_a_fold_marks_its_own_entity() {
    let mut game = game();
    game.query_mut::<Mut<Score>>().into_iter().max_by_key(|score| score.0 == 70).unwrap().0 = 1000;
    assert_eq!(changes(&mut game), [1000]);
}

#[test]
#[allow(clippy::forget_non_drop)]
fn forgetting_a_guard_an_iterator_and_a_query_loses_no_change() {
    let mut game = game();
    let mut query = game.query_mut::<Mut<Score>>();
    let mut scores = query.iter_mut();
    let mut guard = scores.nth(130).unwrap();
    guard.0 = 1000;
    mem::forget(guard);
    mem::forget(scores);
    mem::forget(query);
    assert_eq!(changes(&mut game), [1000]);
}

#[test]
fn a_swapped_guard_marks_the_value_that_it_writes() {
    let mut game = game();
    game.run::<Swap>();
    assert_eq!(changes(&mut game), [1001]);
}

#[test]
fn a_thread_can_read_the_neighbours_of_what_a_query_writes() {
    let mut game = game();
    game.run::<Share>();
    assert_eq!(changes(&mut game), Vec::from_iter((1000..1200).step_by(2)));
}

#[test]
fn a_query_and_its_iterators_can_stand_for_shorter_ones() {
    type Handles<'a> = (Query<'a, &'static Score>, ecs::QueryIter<'a, &'static Score>, ecs::Chunks<'a, &'static Score>);
    fn shorten<'short, 'long: 'short>(long: Handles<'long>) -> Handles<'short> {
        long
    }
    let game = game();
    let kept = game.query::<&Score>();
    let (query, items, chunks) = shorten((game.query(), kept.iter(), kept.chunks()));
    assert_eq!([items.count(), chunks.map(<[Score]>::len).sum()], [query.count(); 2]);
}
