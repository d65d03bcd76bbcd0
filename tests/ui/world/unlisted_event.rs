// error: the world `Game` does not list the event `u32`
use ecs::prelude::*;

#[system]
fn shoot(_hits: EventWriter<u32>) {}

schedule! { Tick { stage update { shoot } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
