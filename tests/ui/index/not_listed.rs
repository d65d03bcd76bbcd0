// error: has no index of `Cell`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell] } }

fn main() {
    _ = Game::default().index::<Cell>();
}
