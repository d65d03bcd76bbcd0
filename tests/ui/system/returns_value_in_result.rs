// error: this system cannot return `Result<u32, String>`
use ecs::prelude::*;

#[system]
fn count() -> Result<u32, String> {
    Ok(1)
}

schedule! { Tick { stage update { count } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
