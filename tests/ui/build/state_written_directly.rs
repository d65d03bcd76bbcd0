// error: `Phase` is a state, which only a transition changes; call `set_state`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

world! { struct Game { states: [Phase] } }

fn main() {
    *Game::default().resource_mut::<Phase>() = Phase::Playing;
}
