// error: this bundle has `A` twice
use ecs::prelude::*;

#[derive(Component)]
struct A;
#[derive(Component)]
struct B;

world! { struct Game { components: [A, B] } }

fn main() {
    Game::default().spawn((A, (B, A)));
}
