// error: the resource `Gravity` has no first value
use ecs::prelude::*;

struct Gravity;

world! { struct Game { resources: [Gravity] } }

fn main() {}
