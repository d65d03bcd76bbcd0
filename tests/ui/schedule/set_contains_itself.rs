// error: `Motion` contains itself
use ecs::prelude::*;

#[system]
fn drift() {}

schedule! { set Motion { drift -> Motion } }

schedule! { Tick { stage update { Motion } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
