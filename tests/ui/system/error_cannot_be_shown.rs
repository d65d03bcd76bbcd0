// error: `Oops` doesn't implement `Debug`
use ecs::prelude::*;

struct Oops;

#[system]
fn fail() -> Result<(), Oops> {
    Err(Oops)
}

schedule! { Tick { stage update { fail } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
