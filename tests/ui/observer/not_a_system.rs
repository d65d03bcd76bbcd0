// error: expected type, found function
use ecs::prelude::*;

struct Hit;

fn wound(_hit: ecs::On<Hit>) {}

world! { struct Game { observers: [wound] } }

fn main() {}
