// error: mismatched types
use ecs::prelude::*;

world! { struct Game {} }

#[system]
fn reset(mut commands: Commands<Game>) {
    commands.queue(|world| *world = Game::default());
}

fn main() {}
