// error: `keep` asks for `&'static Health`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn keep(#[read] _h: &'static Health) {}

fn main() {}
