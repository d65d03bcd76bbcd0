// error: does not keep `u32` for `drain`
use ecs::prelude::*;

world! { struct Game { events: [u32] } }

fn main() {
    Game::default().drain::<u32>();
}
