// error: `wound` takes the whole world, which no observer can
use ecs::prelude::*;

#[system]
fn wound(_game: &mut Game) {}

world! { struct Game { observers: [wound] } }

fn main() {}
