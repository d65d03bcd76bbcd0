// error: `Socket` is not `Clone`
use ecs::prelude::*;

#[derive(Default)]
struct Socket;

world! { struct Game { resources: [Socket] } }

fn main() {
    Game::default().snapshot();
}
