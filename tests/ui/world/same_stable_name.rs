// error: `Health` and `Armor` are both named "health"
use ecs::prelude::*;

#[derive(Component)]
struct Health;
#[derive(Component)]
struct Armor;

world! { struct Game { components: [#[name("health")] Health, #[name("health")] Armor] } }

fn main() {}
