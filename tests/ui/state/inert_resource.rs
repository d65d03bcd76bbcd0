// error: unknown attribute
use ecs::prelude::*;

world! { struct Game { resources: [#[inert] u32] } }

fn main() {}
