// error: cannot be sent between threads safely
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn heal(mut all: Query<Mut<Health>>) {
    let items = all.iter_mut();
    std::thread::scope(|scope| _ = scope.spawn(move || items.count()));
}

fn main() {}
