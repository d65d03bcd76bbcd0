// error: `&` without an explicit lifetime name cannot be used here
use ecs::prelude::*;

world! { struct Game { resources: [&str] } }

fn main() {}
