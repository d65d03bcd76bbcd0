// error: found function `drift`
use ecs::prelude::*;

fn drift() {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
