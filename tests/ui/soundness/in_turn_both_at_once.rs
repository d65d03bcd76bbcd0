// error: cannot borrow `both` as mutable more than once
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn heal(mut both: ecs::InTurn<Query<&mut Health>, Query<&Health>>) {
    let (first, second) = (both.first(), both.second());
    drop((first, second));
}

fn main() {}
