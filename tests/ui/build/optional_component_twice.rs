// error: this bundle has `Health` twice
use ecs::prelude::*;

#[derive(Component)]
struct Health;

world! { struct Game { components: [Health] } }

fn main() {
    Game::default().spawn((Health, Some(Health)));
}
