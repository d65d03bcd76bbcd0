// error: escapes
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn keep<'a>(#[read] h: &'a Health, mut kept: Local<Vec<&'a Health>>) {
    kept.push(h);
}

fn main() {}
