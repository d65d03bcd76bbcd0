// error: an observer is no condition
use ecs::prelude::*;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>) -> bool {
    true
}

world! { struct Game { observers: [wound] } }

fn main() {}
