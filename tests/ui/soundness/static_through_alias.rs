// error: escapes
use ecs::prelude::*;

#[derive(Component)]
struct Health;

type Forever = &'static Health;

#[system]
fn keep(#[read] _h: Forever) {}

fn main() {}
