// error: mismatched types
use ecs::prelude::*;

#[derive(Component)]
struct Name;

fn index(_name: &Name) {}

world! { struct Game { components: [#[on_add(index)] Name] } }

fn main() {}
