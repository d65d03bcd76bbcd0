// error: nothing is lent to an observer
use ecs::prelude::*;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>, _screen: Ctx<u32>) {}

world! { struct Game { observers: [wound] } }

fn main() {}
