// error: `wound` takes `On`, so it is an observer
use ecs::prelude::*;

struct Hit;

#[system]
fn wound(_hit: ecs::On<Hit>) {}

schedule! { Tick { stage update { wound } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
