// error: is not a system parameter
use ecs::prelude::*;

#[system]
fn count(_params: ecs::Params<Game, Local<u32>>) {}

schedule! { Tick { stage update { count } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
