//! Snapshots, checksums and the sync test, in one process.

use crate::{SKIRMISH, play};
use ecs::prelude::*;
use ecs_rts::draw::picture;
use ecs_rts::net::{Audience, sync_test};
use ecs_rts::sim::{Army, Game, Health, Order};

/// Keeps the confirmed checksums, and does something to the game after each tick.
pub struct Recorder(pub Vec<u64>, pub fn(&mut Game));

impl Audience for Recorder {
    fn advanced(&mut self, game: &mut Game) -> ecs_rts::Result<()> {
        self.1(game);
        Ok(())
    }

    fn confirmed(&mut self, tick: u32, checksum: u64) -> ecs_rts::Result<()> {
        assert_eq!(tick as usize, self.0.len());
        self.0.push(checksum);
        Ok(())
    }
}

#[test]
fn the_sync_test_of_ggrs_passes_and_confirms_the_game_without_rollbacks() {
    let mut game = Game::new(SKIRMISH);
    let mut recorder = Recorder(Vec::new(), |_| ());
    let rollbacks = sync_test(&mut game, SKIRMISH, &mut recorder).unwrap();
    assert!(rollbacks.count >= u64::from(SKIRMISH.ticks), "{rollbacks:?}");
    assert!(game.strength(Army::Red) < 100);

    let mut straight = Game::new(SKIRMISH);
    assert_eq!(recorder.0.len(), SKIRMISH.ticks as usize + 1);
    for (tick, &checksum) in recorder.0.iter().enumerate() {
        assert_eq!(checksum, straight.checksum(), "tick {tick}");
        play(&mut straight, SKIRMISH, 1);
    }
}

#[test]
fn the_sync_test_catches_a_write_that_a_replay_lacks() {
    let mut meddler = Recorder(Vec::new(), |game| game.query_mut::<&mut Health>().for_each(|health| health.0 += 1));
    let error = sync_test(&mut Game::new(SKIRMISH), SKIRMISH, &mut meddler).unwrap_err();
    assert!(error.to_string().starts_with("the sync test failed"), "{error}");
}

#[test]
fn a_wrong_guess_is_undone_by_a_restore() {
    let mut game = Game::new(SKIRMISH);
    play(&mut game, SKIRMISH, 90);
    let (snapshot, mut straight) = (game.snapshot(), game.clone());
    play(&mut straight, SKIRMISH, 30);

    (0..30).for_each(|_| game.step([Order::default(); 2]));
    assert!(!game.has_same_grid_and_sight(&straight));
    game.restore(&snapshot);
    play(&mut game, SKIRMISH, 30);
    assert_eq!(game.checksum(), straight.checksum());
}

#[test]
fn drawing_does_not_change_the_checksum() {
    let [mut drawn, mut unseen] = [Game::new(SKIRMISH), Game::new(SKIRMISH)];
    for _ in 0..3 {
        picture(&mut drawn, 48, 30);
        assert_eq!(drawn.checksum(), unseen.checksum());
        play(&mut drawn, SKIRMISH, 1);
        play(&mut unseen, SKIRMISH, 1);
    }
}
