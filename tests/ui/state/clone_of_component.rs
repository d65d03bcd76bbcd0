// error: `Socket` is not `Clone`
use ecs::prelude::*;

#[derive(Component)]
struct Socket;

world! { #[derive(Clone)] struct Game { components: [Socket] } }

fn main() {}
