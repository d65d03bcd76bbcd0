// error: form a cycle; remove one of `aim -> fire -> reload -> aim`
use ecs::prelude::*;

#[system]
fn aim() {}

#[system]
fn fire() {}

#[system]
fn reload() {}

schedule! { Tick { stage update { aim -> fire -> reload, reload -> aim } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
