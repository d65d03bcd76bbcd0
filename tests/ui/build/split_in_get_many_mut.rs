// error: write it in `for_each_many`
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position(f32, f32);

world! { struct Game { components: [Position] } }

fn main() {
    let mut game = Game::default();
    let entity = game.spawn(Position(0.0, 0.0));
    _ = game.query_mut::<&mut Position>().get_many_mut([entity]);
}
