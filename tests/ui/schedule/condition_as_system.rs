// error: `every::<3>` returns `bool`, so it is a condition
use ecs::prelude::*;

schedule! { Tick { stage update { every::<3> } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
