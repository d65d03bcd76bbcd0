// error: only `discard` can follow `else`
use ecs::prelude::*;

#[system]
fn advance() {}

#[system]
fn awake() -> bool {
    true
}

#[system]
fn sleep() {}

schedule! { Tick { stage update { advance if awake else sleep } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
