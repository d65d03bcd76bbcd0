// error: listing a state lists its `DespawnOnExit` too
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

world! { struct Game { components: [ecs::DespawnOnExit<Phase>], states: [Phase] } }

fn main() {}
