// error: `shoot` sends `u32` and `hurt` reads it
use ecs::prelude::*;

#[system]
fn shoot(_hits: EventWriter<u32>) {}

#[system]
fn hurt(_hits: EventReader<u32>) {}

schedule! { Tick { stage update { shoot, hurt } } }
world! { struct Game { events: [u32], schedules: [Tick] } }

fn main() {}
