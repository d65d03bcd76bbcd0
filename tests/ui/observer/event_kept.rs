// error: borrowed data escapes
use ecs::prelude::*;

struct Hit;

#[system]
fn wound(hit: ecs::On<Hit>, mut commands: Commands<Game>) {
    commands.queue(move |_| drop(hit));
}

world! { struct Game { observers: [wound] } }

fn main() {}
