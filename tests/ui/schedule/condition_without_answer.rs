// error: `is_due` is used as a condition but does not return `bool`
use ecs::prelude::*;

#[system]
fn is_due() {}

#[system]
fn save() {}

schedule! { Tick { stage update { save if is_due } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
