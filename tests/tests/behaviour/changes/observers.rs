//! Each observer has its own set of changes, which only its own runs consume.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Component)]
struct A(i32);
#[derive(Component)]
struct B;
#[derive(Component)]
struct Hidden;

#[system]
fn grow(#[write] mut a: Mut<A>) {
    if a.0 == 1 {
        a.0 = 2;
    }
}

#[system]
#[filter(Changed, Without<Hidden>)]
fn note(#[read] a: &A, mut log: ResMut<Log<i32>>) {
    log.0.push(a.0);
}

#[system]
#[filter(Changed<A>, Changed<B>)]
fn both(#[read] a: &A, mut log: ResMut<Log<i32>>) {
    log.0.push(a.0);
}

#[system]
#[filter(Or<(Changed, Added<B>)>)]
fn either(#[read] a: &A, mut log: ResMut<Log<i32>>) {
    log.0.push(a.0);
}

#[system]
fn peek(changed: Query<&A, Changed<A>>, mut log: ResMut<Log<i32>>) {
    log.0.extend([changed.iter().next(), changed.iter().next()].into_iter().flatten().map(|a| a.0));
}

schedule! {
    After { stage only { grow -> note } }
    Before { stage only { note -> grow } }
    Third { stage only { note if every::<3> } }
    Both { stage only { both } }
    Either { stage only { either } }
    Peek { stage only { peek } }
}

world! {
    struct Game {
        components: [A, B, Hidden],
        resources: [Log<i32>],
        schedules: [After, Before, Third, Both, Either, Peek],
    }
}

fn seen<S>(game: &mut Game) -> Vec<i32>
where
    Game: ecs::Runs<S>,
{
    game.run::<S>();
    take_log(game)
}

#[test]
fn an_observer_after_the_writer_sees_the_change_in_that_tick_and_not_again() {
    let mut game = Game::default();
    game.spawn(A(1));
    assert_eq!([(); 3].map(|()| seen::<After>(&mut game)), [vec![2], vec![], vec![]]);
}

#[test]
fn an_observer_before_the_writer_sees_the_change_in_the_next_tick() {
    let mut game = Game::default();
    game.spawn(A(1));
    assert_eq!([(); 3].map(|()| seen::<Before>(&mut game)), [vec![1], vec![2], vec![]]);
}

#[test]
fn a_system_on_every_third_tick_sees_all_since_its_last_run() {
    let mut game = Game::default();
    let ticks = [10, 11, 12, 13, 14, 15].map(|n| {
        game.spawn(A(n));
        assert_eq!(seen::<After>(&mut game), [n]);
        seen::<Third>(&mut game)
    });
    assert_eq!(ticks, [vec![], vec![], vec![10, 11, 12], vec![], vec![], vec![13, 14, 15]]);
}

#[test]
fn an_observer_that_idled_for_long_sees_only_real_changes_once() {
    let mut game = Game::default();
    let ids = game.spawn_batch([A(10), A(20), A(30)]);
    seen::<Either>(&mut game);
    game.set(ids[0], A(11)).unwrap();
    for tick in 0..70_000 {
        game.set(ids[2], A(tick)).unwrap();
        game.run::<Both>();
    }
    assert_eq!([(); 2].map(|()| seen::<Either>(&mut game)), [vec![11, 69_999], vec![]]);
}

#[test]
fn a_run_also_consumes_what_another_filter_excluded() {
    let mut game = Game::default();
    let e = game.spawn((A(5), Hidden));
    assert_eq!(seen::<After>(&mut game), []);
    game.remove::<Hidden>(e).unwrap();
    assert_eq!(seen::<After>(&mut game), []);
}

#[test]
fn a_query_shows_the_same_set_throughout_a_run_and_consumes_what_was_not_read() {
    let mut game = Game::default();
    game.spawn_batch([A(5), A(6)]);
    assert_eq!([(); 2].map(|()| seen::<Peek>(&mut game)), [vec![5, 5], vec![]]);
}

#[test]
fn a_list_means_all_and_or_means_any() {
    let mut game = Game::default();
    let ids = game.spawn_batch((10..14).map(A));
    assert_eq!((seen::<Both>(&mut game), seen::<Either>(&mut game)), (vec![], vec![10, 11, 12, 13]));
    game.insert(ids[0], A(20)).unwrap();
    game.insert(ids[1], B).unwrap();
    game.insert(ids[2], (A(22), B)).unwrap();
    game.insert(ids[3], B).and(game.remove::<B>(ids[3])).unwrap();
    assert_eq!((seen::<Both>(&mut game), seen::<Either>(&mut game)), (vec![22], vec![20, 11, 22]));
}
