// error: `Timer: Default`
use ecs::prelude::*;

struct Timer;

#[system]
fn wait(_timer: Local<Timer>) {}

schedule! { Tick { stage update { wait } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
