// error: cannot borrow `game` as mutable
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct Cell(u32);

world! { struct Game { components: [Cell], indexes: [Cell] } }

fn main() {
    let mut game = Game::default();
    for entity in game.index::<Cell>().get(&Cell(1)) {
        game.set(entity, Cell(2)).unwrap();
    }
}
