// error: escapes
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn keep(#[read] h: &Health, mut kept: Local<Vec<&'static Health>>) {
    kept.push(h);
}

fn main() {}
