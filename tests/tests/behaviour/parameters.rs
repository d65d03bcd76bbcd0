//! What each kind of parameter hands to a system.

use crate::support::{Log, take_log};
use ecs::prelude::*;
use std::rc::Rc;

#[derive(Component, Debug, PartialEq)]
struct A(i32);
#[derive(Component, Debug, PartialEq)]
struct B(i32);
#[derive(Component)]
struct Tag;
#[derive(Default)]
struct Step(i32);

#[system]
fn optional(#[write] a: Option<&mut A>, #[read] b: Option<&B>, step: Res<Step>) {
    if let Some(a) = a {
        a.0 += b.map_or(step.0, |b| b.0);
    }
}

#[filter(With<Tag>)]
#[system]
fn tagged(entity: Entity, mut log: ResMut<Log<Entity>>) {
    log.0.push(entity);
}

#[system]
fn number(#[write] a: &mut A, mut next: Local<i32>, mut other: Local<i32>) {
    *next += 1;
    *other += 100;
    a.0 = *next + *other;
}

#[system]
#[filter(With<Tag>)]
fn absorb(#[write] a: &mut A, mut others: Query<&mut A, Without<Tag>>) {
    a.0 += others.iter_mut().map(|other| std::mem::take(&mut other.0)).sum::<i32>();
}

#[system]
fn watch_step(step: Res<Step>, mut log: ResMut<Log<bool>>) {
    log.0.push(step.is_changed());
}

#[system]
fn cap_step(mut step: ResMut<Step>, mut log: ResMut<Log<bool>>) {
    log.0.push(step.is_changed());
    if step.0 > 9 {
        step.0 = 9;
    }
}

/// Not `Send`.
struct Canvas(Rc<str>, Vec<String>);

#[system]
fn clear_canvas(mut canvas: Ctx<Canvas>) {
    canvas.1.clear();
}

#[system]
fn paint(#[read] a: &A, mut canvas: Ctx<Canvas>) {
    let stroke = format!("{} {}", canvas.0, a.0);
    canvas.1.push(stroke);
}

schedule! {
    Optional { stage only { optional } }
    Tagged { stage only { tagged } }
    Number { stage only { number } }
    Absorb { stage only { absorb } }
    Steps { stage only { cap_step -> watch_step } }
    Draw { stage only { clear_canvas -> paint } }
}

world! {
    struct Game {
        components: [A, B, Tag],
        resources: [Step, Log<Entity>, Log<bool>],
        schedules: [Optional, Tagged, Number, Absorb, Steps],
        views: [Draw],
    }
}

#[test]
fn an_option_is_none_where_the_component_is_absent() {
    let mut game = Game::default();
    let ids = [game.spawn((A(1), B(10))), game.spawn(A(2)), game.spawn(B(3))];
    game.resource_mut::<Step>().0 = 100;
    game.run::<Optional>();
    assert_eq!(ids.map(|id| game.get(id)), [Some(&A(11)), Some(&A(102)), None]);
}

#[test]
fn an_entity_parameter_alone_makes_a_system_run_per_entity() {
    let mut game = Game::default();
    game.run::<Tagged>();
    let ids = [game.spawn(Tag), game.spawn(A(0)), game.spawn((Tag, A(0)))];
    game.run::<Tagged>();
    assert_eq!(take_log::<Entity>(&mut game), [ids[0], ids[2]]);
}

#[test]
fn each_local_lasts_across_entities_and_runs_of_one_world() {
    for mut game in [Game::default(), Game::default()] {
        game.spawn_batch((0..100).map(A));
        game.run::<Number>();
        game.run::<Number>();
        assert!(game.query::<&A>().iter().map(|a| a.0).eq((101..=200).map(|n| n * 101)));
    }
}

#[test]
fn a_query_can_write_the_same_component_on_other_entities() {
    let mut game = Game::default();
    let ids = game.spawn_batch([A(1), A(2), A(4)]);
    game.insert(ids[1], Tag).unwrap();
    game.run::<Absorb>();
    assert_eq!(game.query::<&A>().iter().collect::<Vec<_>>(), [&A(0), &A(7), &A(0)]);
}

#[test]
fn a_resource_is_changed_at_first_and_after_a_write_by_another() {
    let mut game = Game::default();
    let run = |game: &mut Game| {
        game.run::<Steps>();
        take_log::<bool>(game)
    };
    assert_eq!(run(&mut game), [true, true]);
    assert_eq!(game.resource_mut::<Step>().0, 0);
    assert_eq!(run(&mut game), [false, false], "a guard that is only read marks nothing");
    game.resource_mut::<Step>().0 = 50;
    assert_eq!(run(&mut game), [true, true]);
    assert_eq!(run(&mut game), [false, false], "`cap_step` is not told of its own write");
}

#[test]
fn a_context_need_not_be_send() {
    let mut game = Game::default();
    game.spawn_batch([A(1), A(2)]);
    let mut canvas = Canvas("dot".into(), vec!["stale".into()]);
    game.run_with::<Draw>(&mut canvas);
    assert_eq!(canvas.1, ["dot 1", "dot 2"]);
    assert_eq!(game.current_tick(), 0, "a view is not a tick");
}
