// error: a system that runs in `Game` cannot take
use ecs::prelude::*;

world! { struct Menu {} }

#[system]
fn reset(_game: &mut Game, _params: ecs::Params<Menu, Local<u32>>) {}

schedule! { Tick { stage update { reset } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
