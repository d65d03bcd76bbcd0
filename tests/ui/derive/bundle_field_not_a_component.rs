// error: `u32` is not a component or a bundle
use ecs::prelude::*;

#[derive(Bundle)]
struct Unit {
    health: u32,
}

world! { struct Game {} }

fn main() {
    Game::default().spawn(Unit { health: 3 });
}
