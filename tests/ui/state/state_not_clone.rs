// error: the world cannot be copied, because `Phase` is not `Clone`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
struct Phase(u8);

world! { struct Game { states: [Phase] } }

fn main() {
    let _ = Game::default().snapshot();
}
