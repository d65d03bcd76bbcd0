//! What a view is told when the world goes back, by a restore or by a load.

use crate::formats::{Dice, FORMATS};
use crate::sim::*;
use ecs::prelude::*;
use std::collections::BTreeSet;

type Rewind = Box<dyn Fn(&mut Game)>;

/// Runs a test with each way of keeping the present state and returning to it.
fn for_each_way(test: impl Fn(&dyn Fn(&Game) -> Rewind)) {
    test(&|game| {
        let snapshot = game.snapshot();
        Box::new(move |game| game.restore(&snapshot))
    });
    for format in FORMATS {
        test(&|game| {
            let bytes = format.write(&game.save());
            Box::new(move |game| format.load(game, &bytes).unwrap())
        });
    }
}

#[test]
fn a_view_is_told_of_all_that_exists_and_all_that_vanished() {
    for_each_way(|keep| {
        let mut game = Game::default();
        let [a, b, c] = populate(&mut game, 3)[..] else { unreachable!() };
        game.relate(a, b, Hates(1)).unwrap();
        let rewind = keep(&game);
        game.despawn(b).unwrap();
        let ghost = game.spawn(unit(9));
        game.relate(c, ghost, Hates(2)).unwrap();
        redraw(&mut game);
        rewind(&mut game);
        let (drawn, erased, linked, unlinked) = (vec![a, b, c], vec![ghost], vec![(a, b)], vec![(c, ghost)]);
        let told = Screen { drawn, erased, linked, unlinked, deaths: vec![], wind_changed: true, frames: 2 };
        assert_eq!(redraw(&mut game), told);
        assert_eq!(redraw(&mut game), Screen { frames: 3, ..Screen::default() });
    });
}

#[test]
fn a_view_gets_the_events_that_it_had_not_read_and_none_twice() {
    for_each_way(|keep| {
        let mut game = Game::default();
        let [a, b, c] = populate(&mut game, 3)[..] else { unreachable!() };
        redraw(&mut game);
        game.send(Died(a));
        let rewind = keep(&game);
        assert_eq!(redraw(&mut game).deaths, [a]);
        game.send(Died(b));
        rewind(&mut game);
        rewind(&mut game);
        game.send(Died(c));
        assert_eq!(redraw(&mut game).deaths, [b, c]);
        assert_eq!(game.drain::<Died>().collect::<Vec<_>>(), [Died(a), Died(c)]);
    });
}

#[test]
fn a_picture_that_is_kept_up_from_changes_stays_right_through_rewinds() {
    for_each_way(|keep| {
        let (mut game, mut dice, mut picture) = (played::<Game>(40, 0), Dice(5), BTreeSet::new());
        let mut rewind = keep(&game);
        for _ in 0..400 {
            match dice.below(10) {
                0 => rewind = keep(&game),
                1 => rewind(&mut game),
                2 => advance(&mut game, 1),
                3 => {
                    let screen = redraw(&mut game);
                    picture.retain(|entity| !screen.erased.contains(entity));
                    picture.extend(screen.drawn);
                    assert_eq!(picture, game.query_filtered::<Entity, With<Body>>().iter().collect());
                }
                _ => meddle(&mut game, &mut dice),
            }
        }
    });
}

#[test]
fn a_view_retains_nothing_before_its_first_run() {
    for_each_way(|keep| {
        let mut game = played::<Game>(30, 0);
        let rewind = keep(&game);
        advance(&mut game, 9);
        rewind(&mut game);
        advance(&mut game, 5);
        let screen = redraw(&mut game);
        assert_eq!((screen.erased, screen.deaths, screen.linked, screen.frames), (vec![], vec![], vec![], 1));
        assert_eq!(screen.drawn.len(), game.query::<&Body>().count());
    });
}

#[test]
fn a_view_leaves_no_trace_in_a_save() {
    let (mut drawn, mut headless) = (played::<Game>(30, 0), played::<Game>(30, 0));
    redraw(&mut drawn);
    for game in [&mut drawn, &mut headless] {
        future(game, 6);
    }
    FORMATS.iter().for_each(|format| assert_eq!(format.write(&drawn.save()), format.write(&headless.save())));
    redraw(&mut drawn);
    FORMATS.iter().for_each(|format| assert_eq!(format.write(&drawn.save()), format.write(&headless.save())));
}
