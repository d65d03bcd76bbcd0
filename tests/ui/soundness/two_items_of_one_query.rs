// error: cannot borrow `all` as mutable more than once
use ecs::prelude::*;

#[derive(Component)]
struct Health;

fn swap(mut all: Query<&mut Health>, a: Entity, b: Entity) {
    std::mem::swap(all.get_mut(a).unwrap(), all.get_mut(b).unwrap());
}

fn main() {}
