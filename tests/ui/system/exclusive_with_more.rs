// error: put all other parameters in one `ecs::Params<Game, (A, B)>`
use ecs::prelude::*;

#[system]
fn reset(_game: &mut Game, _score: Res<u32>) {}

schedule! { Tick { stage update { reset } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
