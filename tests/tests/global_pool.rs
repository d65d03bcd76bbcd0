//! Rayon's global pool can be set up once in a process, so this test has a program of its own.

use ecs::prelude::*;
use std::time::Duration;

#[derive(Component)]
struct Tile(u32);

#[system]
fn read_files() {
    std::thread::sleep(Duration::from_millis(2));
}

#[system(parallel)]
fn paint(#[write] tile: &mut Tile) {
    tile.0 += 1;
}

schedule! { Setup { stage load { read_files, paint } } }
world! { struct Game { components: [Tile], schedules: [Setup] } }

#[test]
fn a_slow_run_that_hands_out_no_work_leaves_the_pool_to_the_user() {
    let mut game = Game::default();
    game.spawn(Tile(0));
    game.run::<Setup>();
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok());
}
