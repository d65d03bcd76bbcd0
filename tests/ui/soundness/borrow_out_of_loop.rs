// error: escapes outside of closure
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn keep(mut all: Query<&mut Health>) {
    let mut kept = Vec::new();
    all.for_each(|health| kept.push(health));
}

fn main() {}
