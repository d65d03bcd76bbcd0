// error: systems go inside a stage
use ecs::prelude::*;

#[system]
fn drift() {}

schedule! { Tick { drift } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
