// error: the world `Game` does not list the state `Phase`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

world! { struct Game { resources: [Phase] } }

fn main() {
    Game::default().set_state(Phase::Playing);
}
