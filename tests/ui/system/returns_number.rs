// error: this system cannot return `u32`
use ecs::prelude::*;

#[system]
fn count() -> u32 {
    1
}

schedule! { Tick { stage update { count } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
