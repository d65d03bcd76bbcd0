// error: is not read-only
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { components: [Position] } }

fn main() {
    let _ = Game::default().query::<&mut Position>();
}
