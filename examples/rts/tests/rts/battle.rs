//! Units move, see, shoot and die, and the view shows it.

use crate::{SKIRMISH, duel, empty_field, play};
use ecs::prelude::*;
use ecs_rts::draw::{Ink, picture};
use ecs_rts::sim::{Army, Game, Health, Order, Sight, Target, Terrain, Transform, Vec2, Wreck, soldier};

fn hold(game: &mut Game, ticks: u32) {
    (0..ticks).for_each(|_| game.step([Order::default(); 2]));
}

#[test]
fn both_armies_lose_units_and_each_leaves_a_wreck() {
    let mut game = Game::new(SKIRMISH);
    assert_eq!(Army::BOTH.map(|army| game.strength(army)), [100, 100]);
    play(&mut game, SKIRMISH, SKIRMISH.ticks);
    let lost = Army::BOTH.map(|army| 100 - game.strength(army));
    assert!(lost[0] > 0 && lost[1] > 0, "losses: {lost:?}");
    assert_eq!(game.query::<&Wreck>().count(), lost[0] + lost[1]);
}

#[test]
fn units_stay_on_open_ground() {
    let mut game = Game::new(SKIRMISH);
    for _ in 0..SKIRMISH.ticks {
        play(&mut game, SKIRMISH, 1);
        let terrain = game.resource::<Terrain>();
        assert!(game.query::<&Transform>().iter().all(|unit| terrain.is_open(unit.position.tile())));
    }
}

#[test]
fn a_lone_unit_finds_its_way_round_the_rocks_from_anywhere() {
    let field = empty_field();
    let terrain = field.resource::<Terrain>();
    let rally = (terrain.size().0 * 7 / 8, terrain.size().1 / 2);
    for start in terrain.tiles().filter(|&tile| terrain.is_open(tile)).step_by(97) {
        let mut game = field.clone();
        let unit = game.spawn(soldier(Army::Red, Vec2::centre_of(start)));
        (0..400).for_each(|_| game.step([Order { march: true, rally: (224, 128) }; 2]));
        let end = game.get::<Transform>(unit).unwrap().position.tile();
        assert!((end.0 - rally.0).abs() <= 3 && (end.1 - rally.1).abs() <= 3, "from {start:?} to {end:?}");
    }
}

#[test]
fn enemies_in_range_stand_and_shoot_until_dead() {
    let mut game = empty_field();
    let [red, blue] = duel(&mut game, "r...b");
    game.set(blue, Health(2)).unwrap();
    let before = game.get::<Transform>(red).unwrap().position;
    hold(&mut game, 30);
    assert!(!game.contains(blue));
    assert_eq!(game.get::<Health>(red), Some(&Health(6)));
    assert_eq!(game.get::<Transform>(red).unwrap().position, before);
}

#[test]
fn a_rock_hides_enemies_from_each_other() {
    let mut game = empty_field();
    let units = duel(&mut game, "r###b");
    hold(&mut game, 30);
    for unit in units {
        assert_eq!(game.get::<Target>(unit).unwrap().0, None);
        assert_eq!(game.get::<Health>(unit), Some(&Health(8)));
    }
}

#[test]
fn sight_agrees_with_walking_along_each_line() {
    let game = empty_field();
    let terrain = game.resource::<Terrain>();
    let mut hidden = 0;
    for from in terrain.tiles().filter(|&tile| terrain.is_open(tile)).step_by(37) {
        let sight = Sight::trace(terrain, from);
        for to in terrain.tiles() {
            let (dx, dy) = (to.0 - from.0, to.1 - from.1);
            let in_range = dx * dx + dy * dy <= Sight::RADIUS * (Sight::RADIUS + 1);
            // An odd number of steps never lands on the corner of a tile.
            let line =
                (0..=257).map(|step| Vec2::centre_of(from) + Vec2::new(dx as f32, dy as f32) * (step as f32 / 257.0));
            let seen = in_range && line.map(Vec2::tile).all(|tile| tile == to || terrain.is_open(tile));
            assert_eq!(sight.sees(to), seen, "from {from:?} to {to:?}");
            hidden += usize::from(in_range && !seen);
        }
    }
    assert!(hidden > 0);
}

#[test]
fn the_picture_shows_units_rocks_and_who_sees_what() {
    let mut game = empty_field();
    let [red, _] = duel(&mut game, "r.###.b");
    let origin = game.get::<Transform>(red).unwrap().position;
    let canvas = picture(&mut game, 480, 300);
    let inks = [0.0, 1.2, 3.0, 4.8, 6.0].map(|x| canvas.at(origin + Vec2::new(x, 0.0)).unwrap());
    assert_eq!(inks, [Ink::Red, Ink::RedSight, Ink::Rock, Ink::BlueSight, Ink::Blue]);
}
