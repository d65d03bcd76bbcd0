// error: between threads safely
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn heal(#[write] health: Mut<Health>) {
    std::thread::scope(|scope| _ = scope.spawn(move || drop(health)));
}

fn main() {}
