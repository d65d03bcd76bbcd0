// error: cannot be used in a query on the world
use ecs::prelude::*;

#[derive(Component)]
struct Health;

world! { struct Game { components: [Health] } }

fn main() {
    let _ = Game::default().query_filtered::<&Health, Changed<Health>>();
}
