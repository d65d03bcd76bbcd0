// error: has no group `(Velocity, Position)`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position, Velocity], groups: [(Position, Velocity)] } }

fn main() {
    Game::default().group::<(Velocity, Position)>();
}
