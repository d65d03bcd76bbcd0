// error: `wound` is listed as an observer, but observes nothing
use ecs::prelude::*;

#[system]
fn wound() {}

world! { struct Game { observers: [wound] } }

fn main() {}
