// error: remove one of the two hints
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position {
    x: f32,
    y: f32,
}

world! { struct Game { components: [Position], groups: [(Position,)] } }

fn main() {}
