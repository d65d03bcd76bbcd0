// error: `reset` takes the whole world and `show` uses it
use ecs::prelude::*;

#[system]
fn reset(_game: &mut Game) {}

#[system]
fn show(_total: Res<u32>) {}

schedule! { Tick { stage update { reset, show } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
