// error: expected `,`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position Velocity] } }

fn main() {
    Game::default().spawn((Position, Velocity));
}
