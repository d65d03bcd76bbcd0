// error: the world `Game` does not list the resource `u32`
use ecs::prelude::*;

#[system]
fn show(_total: Res<u32>) {}

schedule! { Tick { stage update { show } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
