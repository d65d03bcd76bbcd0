// error: `is_due` writes `u32`, but a condition only reads
use ecs::prelude::*;

#[system]
fn is_due(_timer: ResMut<u32>) -> bool {
    true
}

#[system]
fn save() {}

schedule! { Tick { stage update { save if is_due } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
