// error: `wound` takes `On` twice
use ecs::prelude::*;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>, _other: ecs::On<u32>) {}

world! { struct Game { observers: [wound] } }

fn main() {}
