// error: cannot be sent between threads safely
use ecs::prelude::*;

fn race<W: World>(mut spawner: Spawner<W>) {
    std::thread::scope(|scope| _ = scope.spawn(move || spawner.spawn(())));
}

fn main() {}
