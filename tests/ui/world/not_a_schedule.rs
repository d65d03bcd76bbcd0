// error: `drift` is not a schedule
use ecs::prelude::*;

#[system]
fn drift() {}

world! { struct Game { schedules: [drift] } }

fn main() {}
