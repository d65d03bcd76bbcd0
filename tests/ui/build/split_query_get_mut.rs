// error: write it in `for_each_many`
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
    _ = game.query_mut::<Mut<Position>>().get_mut(unit);
}
