// error: does not list the component `Health`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn wound(_new: ecs::On<Added<Health>>) {}

world! { struct Game { observers: [wound] } }

fn main() {}
