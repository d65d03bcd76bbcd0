// error: requires an `unsafe impl`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

world! { struct Game {} }

impl ecs::Has<Health> for Game {
    const ID: usize = 7;
}

fn main() {}
