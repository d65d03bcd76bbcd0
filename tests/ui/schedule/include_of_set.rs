// error: `Motion` is not a schedule
use ecs::prelude::*;

#[system]
fn advance() {}

schedule! { set Motion { advance } }
schedule! { Tick { include Motion } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
