// error: `echo` sends `u32` and also reads it
use ecs::prelude::*;

#[system]
fn echo(_from: EventReader<u32>, _to: EventWriter<u32>) {}

schedule! { Tick { stage update { echo } } }
world! { struct Game { events: [u32], schedules: [Tick] } }

fn main() {}
