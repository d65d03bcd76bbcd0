// error: make it the only parameter if it is the world
use ecs::prelude::*;

#[system]
fn reset(_game: &mut Game, _score: Res<u32>) {}

schedule! { Tick { stage update { reset } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
