// error: the world `Game` does not list the component `Position`
use ecs::prelude::*;

#[derive(Component, Default)]
struct Position;

#[derive(Component)]
#[component(requires(Position))]
struct Velocity;

world! { struct Game { components: [Velocity] } }

fn main() {}
