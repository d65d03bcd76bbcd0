// error: `Physics` is neither a system nor a set
use ecs::prelude::*;

schedule! { Physics { stage step {} } }

schedule! { Tick { stage update { Physics } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
