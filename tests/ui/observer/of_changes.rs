// error: an observer cannot watch
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn wound(_new: ecs::On<Changed<Health>>) {}

world! { struct Game { components: [Health], observers: [wound] } }

fn main() {}
