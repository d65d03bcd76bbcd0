// error: cannot find type `drfit`
use ecs::prelude::*;

#[system]
fn drift() {}

schedule! { Tick { stage update { drfit } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
