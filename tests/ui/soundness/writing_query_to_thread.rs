// error: cannot be sent between threads safely
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn heal(all: Query<&mut Health>) {
    std::thread::scope(|scope| _ = scope.spawn(move || drop(all)));
}

fn main() {}
