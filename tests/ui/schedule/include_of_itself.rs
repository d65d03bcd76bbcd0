// error: the schedule `Tick` includes itself
use ecs::prelude::*;

schedule! { Tick { include Tick } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
