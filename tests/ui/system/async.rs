// error: `load` is `async`
use ecs::prelude::*;

#[system]
async fn load() {}

schedule! { Tick { stage update { load } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
