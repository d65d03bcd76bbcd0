// error: `Socket` is not `Serialize`
use ecs::prelude::*;

#[derive(Component)]
struct Socket;

world! { struct Game { components: [Socket] } }

fn main() {
    Game::default().checksum();
}
