// error: does not list the relation
use ecs::prelude::*;

world! { struct Game {} }

fn main() {
    let mut game = Game::default();
    let first = game.spawn(());
    _ = game.spawn_child(first, ());
}
