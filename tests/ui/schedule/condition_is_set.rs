// error: `Checks` is a set, so it cannot be a condition
use ecs::prelude::*;

#[system]
fn save() {}

schedule! { set Checks { save } }

schedule! { Tick { stage update { save if Checks } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
