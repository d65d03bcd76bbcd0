//! Tuples, derived bundles and required components.

use ecs::prelude::*;

#[derive(Component, Debug, Default, PartialEq)]
struct Position(i32);
#[derive(Component, Debug, Default, PartialEq)]
#[component(requires(Position))]
struct Velocity(i32);
#[derive(Component)]
#[component(requires(Velocity))]
struct Bullet;
#[derive(Component, Debug, PartialEq)]
struct Name(&'static str);

#[derive(Bundle)]
struct Body {
    position: Position,
    velocity: Velocity,
}

#[derive(Bundle)]
struct Named<B>(Name, B);

world! { struct Game { components: [Position, Velocity, Bullet, Name] } }

fn body(n: i32) -> Body {
    Body { position: Position(n), velocity: Velocity(-n) }
}

#[test]
fn every_spelling_of_a_bundle_gives_the_same_components_and_neighbouring_ids() {
    let mut game = Game::default();
    let ids = [
        game.spawn((Position(1), Velocity(-1), Name("a"))),
        game.spawn((Name("a"), (Velocity(-1), ((), (Position(1),))))),
        game.spawn((body(1), Name("a"))),
        game.spawn(Named(Name("a"), body(1))),
    ];
    assert_eq!(ids.map(Entity::index), [0, 1, 2, 3]);
    let query = game.query::<(&Position, &Velocity, &Name)>();
    assert_eq!(ids.map(|id| query.get(id)), [Some((&Position(1), &Velocity(-1), &Name("a"))); 4]);
}

#[test]
fn alternating_spawns_of_two_bundles_stay_dense() {
    let mut game = Game::default();
    for n in 0..128 {
        game.spawn(body(n));
        game.spawn(Name("scenery"));
    }
    assert!(game.query::<&Position>().chunks().all(|chunk| chunk.len() >= 64));
}

#[test]
fn insert_overwrites_what_is_there_and_adds_the_rest() {
    let mut game = Game::default();
    let e = game.spawn((Position(1), Name("kept")));
    game.insert(e, body(2)).unwrap();
    game.insert(e, ()).unwrap();
    assert_eq!((game.get(e), game.get(e), game.get(e)), (Some(&Position(2)), Some(&Velocity(-2)), Some(&Name("kept"))));
}

#[test]
fn required_components_fill_gaps_and_overwrite_nothing() {
    let mut game = Game::default();
    let ids = [game.spawn(Bullet), game.spawn((Bullet, Position(3))), game.spawn(Position(4))];
    game.insert(ids[2], Bullet).unwrap();
    assert_eq!(ids.map(|id| game.get::<Position>(id).unwrap().0), [0, 3, 4]);
    assert_eq!(ids.map(|id| game.get(id)), [Some(&Velocity(0)); 3]);
}
