// error: this list has nothing to override
use ecs::prelude::*;

schedule! { Tick {  } }
world! { struct Game { schedules: [#[overrides] Tick] } }

fn main() {}
