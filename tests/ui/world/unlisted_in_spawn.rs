// error: the world `Game` does not list the component `Velocity`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position] } }

fn main() {
    Game::default().spawn((Position, Velocity));
}
