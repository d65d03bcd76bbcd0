// error: a bundle can have at most 64 components
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct A;

world! { struct Game { components: [A] } }

fn main() {
    let four = (A, A, A, A);
    let sixteen = (four, four, four, four);
    Game::default().spawn((sixteen, sixteen, sixteen, sixteen, A));
}
