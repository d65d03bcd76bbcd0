// error: requires an `unsafe impl`
use ecs::prelude::*;

world! { struct Game { resources: [u8] } }

impl ecs::HasResource<String> for Game {
    const ID: usize = 0;
}

fn main() {}
