// error: a system is named, not called
use ecs::prelude::*;

#[system]
fn save() {}

schedule! { Tick { stage update { save if every(3) } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
