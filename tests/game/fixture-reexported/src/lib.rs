//! A game that does not depend on `ecs`, but gets its prelude from an engine.

#![cfg(test)]

mod by_name;
mod gauges;

use fixture_engine::prelude::*;
use fixture_engine::{Age, Grow};
use fixture_strict::{Body, Fall, Falling, Height, Landed, Sandbox, Step, accelerate};

#[derive(Component, Clone)]
#[component(versioned)]
struct Score {
    #[component(track)]
    points: u32,
}

#[derive(Bundle)]
struct Player(Age, Score);

#[derive(Relation)]
struct Follows;

#[filter(Changed)]
#[system]
fn reward(#[read] age: &Age, #[write] score: &mut Score, #[cfg(false)] _: Absent) {
    score.points += age.0;
}

module! { trait Scoring { include: [fixture_engine::Ageing], components: [Score], relations: [Follows] } }
schedule! { Tick { stage update { Grow -> reward, accelerate -> reward, Fall, #[cfg(false)] absent } } }
world! { struct Game { include: [Scoring, Falling, fixture_engine::Ageing], schedules: [Tick] } }

#[test]
fn the_macros_work_through_a_renamed_and_reexported_crate() {
    let mut game = Game::default();
    let player = game.spawn((Player(Age(4), Score { points: 0 }), Height { metres: 9.0 }));
    let version = game.version::<field!(Score.points)>(player);
    game.run::<Tick>();
    assert_eq!(game.get::<Score>(player).unwrap().points, 5);
    assert!(game.version::<field!(Score.points)>(player) > version);
}

#[test]
fn private_types_of_a_library_run_in_another_crates_world() {
    let mut game = Game::default();
    let body = game.spawn(Body { height: Height { metres: 3.0 } });
    game.run::<Tick>();
    assert_eq!(game.get::<Height>(body), Some(&Height { metres: 2.0 }));
    game.run::<Tick>();
    assert_eq!(game.drain::<Landed>().collect::<Vec<_>>(), [Landed(body)]);
    assert!(game.is_empty());
}

#[test]
fn a_world_of_private_types_runs_and_is_cloned_in_another_crate() {
    let mut world = Sandbox::default();
    let body = world.spawn(Height { metres: 3.0 });
    world.run::<Step>();
    assert_eq!(world.clone().get::<Height>(body), Some(&Height { metres: 2.0 }));
}
