// error: a system cannot return
use ecs::prelude::*;

#[system]
fn load() -> Result<(), ecs::Error> {
    Ok(())
}

schedule! { Tick { stage update { load } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
