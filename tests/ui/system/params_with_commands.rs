// error: `Params` cannot have `Commands` or a `Spawner`
use ecs::prelude::*;

#[system]
fn reset(_game: &mut Game, _params: ecs::Params<Game, Commands<Game>>) {}

schedule! { Tick { stage update { reset } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
