//! Change filters keep the grid and the sight true, and do no more than that.

use crate::{SKIRMISH, duel, empty_field, play};
use ecs::prelude::*;
use ecs_rts::sim::{Army, Game, Grid, Recompute, Sight, Transform, Upkeep};

#[test]
fn upkeep_equals_recomputing_on_every_tick_of_a_battle() {
    let mut game = Game::new(SKIRMISH);
    for tick in 0..SKIRMISH.ticks {
        play(&mut game, SKIRMISH, 1);
        let mut twin = game.clone();
        twin.run::<Recompute>();
        assert!(game.has_same_grid_and_sight(&twin), "tick {tick}");
    }
    assert!(game.strength(Army::Red) < 100);
}

#[test]
fn a_missed_upkeep_shows_as_a_difference() {
    let mut game = empty_field();
    let [red, _] = duel(&mut game, "r...b");
    game.get_mut::<Transform>(red).unwrap().position.x += 1.0;
    let mut twin = game.clone();
    twin.run::<Recompute>();
    assert!(!game.has_same_grid_and_sight(&twin));
    game.run::<Upkeep>();
    assert!(game.has_same_grid_and_sight(&twin));
}

#[test]
fn a_unit_that_only_turned_does_not_redo_its_sight() {
    let mut game = empty_field();
    let [turner, mover] = duel(&mut game, "r...b");
    // Both are blinded, so that tracing either again would show.
    for unit in [turner, mover] {
        game.set(unit, Sight::default()).unwrap();
    }
    let mut transform = game.get_mut::<Transform>(turner).unwrap();
    transform.facing = transform.facing.right();
    game.get_mut::<Transform>(mover).unwrap().position.x -= 1.0;
    game.run::<Upkeep>();
    assert_eq!(game.get::<Sight>(turner), Some(&Sight::default()));
    assert!(game.get::<Sight>(mover).unwrap().sees(game.get::<Transform>(turner).unwrap().position.tile()));
}

#[test]
fn a_despawned_unit_leaves_the_grid() {
    let mut game = empty_field();
    let [red, _] = duel(&mut game, "r...b");
    let place = game.get::<Transform>(red).unwrap().position;
    let found = |game: &Game| game.resource::<Grid>().near(game.index(), Army::Red, place, 1.0).collect::<Vec<_>>();
    assert_eq!(found(&game), [red]);
    game.despawn(red).unwrap();
    game.run::<Upkeep>();
    assert_eq!(found(&game), []);
}
