// error: this world cannot clone entities, because `Health` is not `Clone`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

world! { struct Game { components: [Health] } }

fn main() {
    let mut game = Game::default();
    let first = game.spawn(());
    _ = game.spawn_clone(first, ());
}
