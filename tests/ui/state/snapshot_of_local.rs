// error: `Socket` is not `Clone`
use ecs::prelude::*;

#[derive(Default)]
struct Socket;

#[system]
fn poll(_socket: Local<Socket>) {}

schedule! { Tick { stage update { poll } } }
world! { struct Game { schedules: [Tick] } }

fn main() {
    Game::default().snapshot();
}
