// error: is neither a component nor a tracked field
use ecs::prelude::*;

world! { struct Game { resources: [u32], indexes: [u32] } }

fn main() {}
