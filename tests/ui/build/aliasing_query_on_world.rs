// error: this call writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

world! { struct Game { components: [Position] } }

fn main() {
    let _ = Game::default().query_mut::<(&mut Position, &Position)>();
}
