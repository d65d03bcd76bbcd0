// error: does not list the event `Hit`
use ecs::prelude::*;

struct Hit;

world! { struct Game { events: [u8, u16] } }

#[system]
fn strike(mut commands: Commands<Game>) {
    commands.send(Hit);
}

fn main() {}
