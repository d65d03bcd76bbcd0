// error: a tuple has at most 12 members
use ecs::prelude::*;

world! { struct Game {} }

fn main() {
    Game::default().spawn(((), (), (), (), (), (), (), (), (), (), (), (), ()));
}
