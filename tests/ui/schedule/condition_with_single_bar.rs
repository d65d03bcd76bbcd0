// error: conditions are joined with `&&` and `||`
use ecs::prelude::*;

#[system]
fn advance() {}

#[system]
fn awake() -> bool {
    true
}

schedule! { Tick { stage update { advance if awake | every::<2> } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
