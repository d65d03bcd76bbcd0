// error: cannot find macro `Physics`
use ecs::prelude::*;

trait Physics {}

world! { struct Game { include: [Physics] } }

fn main() {}
