// error: a query on the world can name at most 256 components
use ecs::prelude::*;

#[derive(Component)]
struct A;

world! { struct Game { components: [A] } }

type Four<T> = (T, T, T, T);

fn main() {
    _ = Game::default().query::<(Four<Four<Four<Four<&A>>>>, &A)>().count();
}
