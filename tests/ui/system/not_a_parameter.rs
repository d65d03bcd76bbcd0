// error: `f32` is not a system parameter
use ecs::prelude::*;

#[system]
fn drift(_seconds: f32) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
