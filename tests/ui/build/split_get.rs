// error: so no reference to a stored one exists; read it with `world.copied(entity)`
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position {
    x: f32,
    y: f32,
}

world! { struct Game { components: [Position] } }

fn main() {
    let mut game = Game::default();
    let unit = game.spawn(Position { x: 0.0, y: 0.0 });
    _ = game.get::<Position>(unit);
}
