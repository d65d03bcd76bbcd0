// error: borrowed data escapes outside of closure
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

world! { struct Game { components: [Health] } }

fn main() {
    let mut kept = Vec::new();
    Game::default().query_mut::<&mut Health>().for_each_pair(|a, _| kept.push(a));
}
