// error: mismatched types
use ecs::prelude::*;

#[derive(Component)]
struct Name;

fn keep(_hook: Hook<Game>, _entity: Entity, _name: &'static Name) {}

world! { struct Game { components: [#[on_add(keep)] Name] } }

fn main() {}
